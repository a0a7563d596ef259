//! The language server behind `gpss lsp`.

#![forbid(unsafe_code)]

mod analysis;
mod completion;
mod diagnostics;
mod highlighting;
mod hover;
mod manual;
mod navigation;
mod signature;
mod transport;
mod workspace;

use std::error::Error;

use gpss_compiler::Options;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types as lsp;
use lsp_types::{Notification as _, TextDocumentIdentifier, TextDocumentPositionParams};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use workspace::Workspace;

use crate::analysis::Document;

type ServerResult<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// The code and the message of a failed request.
type RequestError = (ErrorCode, String);

fn build_capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true },
        "hoverProvider": true,
        "signatureHelpProvider": { "triggerCharacters": [" ", ",", "("] },
        "completionProvider": { "triggerCharacters": ["$"] },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "documentFormattingProvider": true,
        "semanticTokensProvider": { "legend": { "tokenTypes": highlighting::TOKEN_TYPES, "tokenModifiers": ["definition"] }, "full": true },
    })
}

/// Serves one client on standard input and output. Each model is compiled with `options`, whose
/// sandbox root defaults to the model's directory. Returns false if the client exits with no shutdown.
///
/// # Errors
///
/// Fails if the client violates the protocol, or a stream fails.
pub fn serve_stdio(options: Options) -> ServerResult<bool> {
    transport::connect_stdio(|connection| serve_connection(connection, options))
}

fn serve_connection(connection: &Connection, options: Options) -> ServerResult<bool> {
    let (id, _) = connection.initialize_start()?;
    let server_info = json!({ "name": "gpss", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(
        id,
        json!({ "capabilities": build_capabilities(), "serverInfo": server_info }),
    )?;
    let mut workspace = Workspace::new(options);
    let publish_diagnostics = |workspace: &mut Workspace| -> ServerResult<()> {
        for params in workspace.take_diagnostic_updates() {
            let method = lsp::PublishDiagnosticsNotification::METHOD.as_str().to_owned();
            connection.sender.send(Notification::new(method, params).into())?;
        }
        Ok(())
    };
    for message in &connection.receiver {
        match message {
            Message::Request(request) => {
                publish_diagnostics(&mut workspace)?;
                if connection.handle_shutdown(&request)? {
                    return Ok(true);
                }
                let Request { id, method, params } = request;
                let response = match handle_request(&mut workspace, &method, params) {
                    Ok(result) => Response::new_ok(id, result),
                    Err((code, message)) => Response::new_err(id, code as i32, message),
                };
                connection.sender.send(response.into())?;
            }
            Message::Notification(Notification { method, .. }) if method == "exit" => break,
            // A notification has no response, so an invalid one can only be ignored.
            Message::Notification(Notification { method, params }) => {
                _ = handle_notification(&mut workspace, &method, params)
            }
            Message::Response(_) => {}
        }
        // A burst of edits is compiled once.
        if connection.receiver.is_empty() {
            publish_diagnostics(&mut workspace)?;
        }
    }
    Ok(false)
}

fn parse_params<T: DeserializeOwned>(params: Value) -> Result<T, RequestError> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn handle_notification(
    workspace: &mut Workspace,
    method: &str,
    params: Value,
) -> Result<(), RequestError> {
    match method {
        "textDocument/didOpen" => workspace
            .open_buffer(parse_params::<lsp::DidOpenTextDocumentParams>(params)?.text_document),
        "textDocument/didChange" => workspace.change_buffer(parse_params(params)?),
        "textDocument/didClose" => workspace.close_buffer(
            &parse_params::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri,
        ),
        "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.invalidate_all(),
        _ => {}
    }
    Ok(())
}

fn to_result(result: impl Serialize) -> Result<Value, RequestError> {
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

fn handle_request(
    workspace: &mut Workspace,
    method: &str,
    params: Value,
) -> Result<Value, RequestError> {
    type Handler = fn(&Document, Value) -> Result<Value, RequestError>;
    fn parse_position(document: &Document, params: &Value) -> Result<usize, RequestError> {
        parse_params(params.clone())
            .map(|params: TextDocumentPositionParams| document.to_position(params.position))
    }
    fn to_request_error(message: String) -> RequestError {
        (ErrorCode::RequestFailed, message)
    }
    let handler: Handler = match method {
        "textDocument/hover" => |document, params| {
            to_result(hover::build_hover(document, parse_position(document, &params)?))
        },
        "textDocument/signatureHelp" => |document, params| {
            to_result(signature::build_signature_help(document, parse_position(document, &params)?))
        },
        "textDocument/completion" => |document, params| {
            to_result(completion::list_completions(document, parse_position(document, &params)?))
        },
        "textDocument/definition" => |document, params| {
            to_result(navigation::find_definition(document, parse_position(document, &params)?))
        },
        "textDocument/references" => |document, params| {
            let includes_definition = params["context"]["includeDeclaration"] != false;
            to_result(navigation::list_references(
                document,
                parse_position(document, &params)?,
                includes_definition,
            ))
        },
        "textDocument/prepareRename" => |document, params| {
            to_result(navigation::prepare_rename(document, parse_position(document, &params)?))
        },
        "textDocument/rename" => |document, params| {
            let (position, lsp::RenameParams { new_name, .. }) =
                (parse_position(document, &params)?, parse_params(params)?);
            to_result(
                navigation::rename_symbol(document, position, &new_name)
                    .map_err(to_request_error)?,
            )
        },
        "textDocument/documentSymbol" => {
            |document, _| to_result(navigation::list_symbols(document))
        }
        "textDocument/semanticTokens/full" => {
            |document, _| to_result(highlighting::build_tokens(document))
        }
        "textDocument/codeAction" => |document, mut params| {
            to_result(diagnostics::list_quick_fixes(
                document,
                parse_params(params["range"].take())?,
            ))
        },
        "textDocument/formatting" => {
            |document, _| to_result(document.list_formatting_edits().map_err(to_request_error)?)
        }
        _ => {
            return Err((
                ErrorCode::MethodNotFound,
                format!("the method `{method}` is not supported"),
            ));
        }
    };
    let TextDocumentIdentifier { uri } = parse_params(params["textDocument"].clone())?;
    handler(
        &workspace
            .get_document(&uri)
            .ok_or_else(|| to_request_error(format!("{uri} is not open")))?,
        params,
    )
}
