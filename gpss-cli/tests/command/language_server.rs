//! `gpss lsp`, driven over its standard input and output.

use std::collections::HashMap;
use std::fs;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::{CommandOutput, TestDirectory};

struct Client {
    directory: TestDirectory,
    server: Child,
    reader: BufReader<ChildStdout>,
    /// The latest diagnostics of each URI.
    diagnostics: HashMap<String, Value>,
    texts: HashMap<String, String>,
}

impl Client {
    fn start(files: &[(&str, &str)]) -> Self {
        let directory = TestDirectory::with_files(files);
        let mut server = directory
            .build_command(&["lsp"])
            .stdin(Stdio::piped())
            .stderr(Stdio::inherit())
            .spawn()
            .unwrap();
        let reader = BufReader::new(server.stdout.take().unwrap());
        let mut client =
            Self { directory, server, reader, diagnostics: HashMap::new(), texts: HashMap::new() };
        assert_eq!(
            client.send_request("initialize", json!({ "capabilities": {} })).unwrap()["serverInfo"]
                ["name"],
            "gpss"
        );
        client.send_notification("initialized", json!({}));
        client
    }

    fn with_model(text: &str) -> Self {
        let mut client = Self::start(&[]);
        client.open_file("m.gps", text);
        client
    }

    fn get_uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.directory.0.path().canonicalize().unwrap().display())
    }

    fn send_notification(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    fn send_request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        Message::from(Request::new(1.into(), method.to_owned(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        loop {
            match Message::read(&mut self.reader).unwrap().expect("the server has exited") {
                Message::Response(response) => {
                    return response.response_result.map_err(|error| error.message);
                }
                Message::Notification(Notification { mut params, .. }) => {
                    self.diagnostics.insert(
                        params["uri"].as_str().unwrap().to_owned(),
                        params["diagnostics"].take(),
                    );
                }
                Message::Request(request) => panic!("{request:?}"),
            }
        }
    }

    fn open_file(&mut self, name: &str, text: &str) {
        self.texts.insert(name.to_owned(), text.to_owned());
        let document =
            json!({ "uri": self.get_uri(name), "languageId": "gpss", "version": 1, "text": text });
        self.send_notification("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn change_file(&mut self, name: &str, change: Value) {
        let document = json!({ "uri": self.get_uri(name), "version": 2 });
        self.send_notification(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
    }

    fn query_file(&mut self, name: &str, method: &str, mut params: Value) -> Result<Value, String> {
        params["textDocument"] = json!({ "uri": self.get_uri(name) });
        self.send_request(&format!("textDocument/{method}"), params)
    }

    /// Sends a request for the position in `m.gps` that is at the `|` of `context`.
    fn query_at(
        &mut self,
        context: &str,
        method: &str,
        mut params: Value,
    ) -> Result<Value, String> {
        let text = &self.texts["m.gps"];
        let before =
            &text[..text.find(&context.replace('|', "")).unwrap() + context.find('|').unwrap()];
        params["position"] = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() });
        self.query_file("m.gps", method, params)
    }

    fn get_diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.send_request("unknown", json!({})).unwrap_err();
        self.diagnostics[&self.get_uri(name)].as_array().unwrap().clone()
    }

    fn get_hover(&mut self, context: &str) -> String {
        self.query_at(context, "hover", json!({})).unwrap()["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    fn list_completions(&mut self, context: &str) -> Vec<String> {
        let items = self.query_at(context, "completion", json!({})).unwrap();
        items
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["label"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Returns the text of `m.gps` with the name at `context` renamed.
    fn rename_symbol(&mut self, context: &str, new_name: &str) -> Result<String, String> {
        let edit = self.query_at(context, "rename", json!({ "newName": new_name }))?;
        Ok(apply_edits(&self.texts["m.gps"], &edit["changes"][self.get_uri("m.gps")]))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

fn build_range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

/// Applies `edits`, which are in order and each on one line.
fn apply_edits(text: &str, edits: &Value) -> String {
    let mut lines =
        Vec::from_iter(text.split('\n').map(|line| Vec::from_iter(line.encode_utf16())));
    for edit in edits.as_array().unwrap().iter().rev() {
        let [line, start, end] = [("start", "line"), ("start", "character"), ("end", "character")]
            .map(|(bound, key)| edit["range"][bound][key].as_u64().unwrap() as usize);
        lines[line].splice(start..end, edit["newText"].as_str().unwrap().encode_utf16());
    }
    Vec::from_iter(lines.iter().map(|line| String::from_utf16(line).unwrap())).join("\n")
}

const SUBMODEL_TEXT: &str = "\
Stage SUBMODEL (Mean_Time)
 SEIZE Machine
 ADVANCE (Mean_Time#P$Size)
Done RELEASE Machine
 ENDSUBMODEL
 GENERATE 9
 ASSIGN Size,Twice(2)
Cut INSTANCE Stage(F$Machine)
 TEST E F$Cut.Machine,0,Done
Done TERMINATE 1
PROCEDURE Twice(Size) RETURN 2#Size;";

#[test]
fn diagnostics_follow_edits_in_utf16_positions() {
    let mut client =
        Client::with_model("GENERATE 5\r\nSEIZE Касса\r\n/* 😀 */ RELEASE Каса\r\nTERMINATE 1");
    let diagnostic = client
        .get_diagnostics("m.gps")
        .into_iter()
        .find(|diagnostic| diagnostic["code"] == "not_held")
        .unwrap();
    assert_eq!(
        (&diagnostic["range"], &diagnostic["severity"]),
        (&build_range(2, 17, 21), &json!(1))
    );
    let actions = client
        .query_file(
            "m.gps",
            "codeAction",
            json!({ "range": build_range(2, 18, 18), "context": { "diagnostics": [] } }),
        )
        .unwrap();
    let edit = &actions[0]["edit"]["changes"][client.get_uri("m.gps")][0];
    client.change_file("m.gps", json!({ "range": edit["range"], "text": edit["newText"] }));
    assert_eq!(client.get_diagnostics("m.gps"), [Value::Null; 0]);
}

#[test]
fn unsaved_included_file_is_part_of_model() {
    let mut client = Client::start(&[("part.gps", "Done TERMINATE 1 ?")]);
    client.open_file("m.gps", "GENERATE 5\nTRANSFER ,Done\nINCLUDE \"part.gps\"");
    assert_eq!(client.get_diagnostics("part.gps")[0]["range"], build_range(0, 17, 18));
    client.open_file("part.gps", "\nDone TERMINATE 1");
    assert_eq!(
        [client.get_diagnostics("part.gps"), client.get_diagnostics("m.gps")].concat(),
        [Value::Null; 0]
    );
    assert_eq!(
        client.query_at("Do|ne", "definition", json!({})).unwrap(),
        json!({ "uri": client.get_uri("part.gps"), "range": build_range(1, 0, 4) })
    );
    client.change_file("part.gps", json!({ "text": "Gone TERMINATE 1" }));
    assert_eq!(client.get_diagnostics("m.gps")[0]["code"], "undefined_label");
}

#[test]
fn include_cannot_leave_directory_of_model() {
    let mut client = Client::start(&[("secret.txt", "Password"), ("inner/m.gps", "")]);
    client.open_file("inner/m.gps", "INCLUDE \"../secret.txt\"");
    assert!(
        client.get_diagnostics("inner/m.gps")[0]["message"]
            .as_str()
            .unwrap()
            .contains("outside the model's directory")
    );
}

#[test]
fn hover_and_signature_help_quote_manual() {
    let mut client = Client::with_model(
        "Hall STORAGE 2\nGENERATE (Uniform(1,2,3)),,,QA$Line ; note\nQUEUE Line\nENTER Hall\nTEST GE AC1,5\nADVANCE 1,",
    );
    for (context, expected) in [
        ("EN|TER", "Acquires B units"),
        ("Q|A$", "Time-weighted mean content"),
        ("A|C1", "The absolute clock"),
        ("Uni|form", "Uniform; `min < max`"),
        ("ENTER H|all", "Hall STORAGE 2"),
        ("QA$Li|ne", "`Line`: queue"),
        ("AC1,|5", "Operand B of TEST: reference"),
        ("G|E AC1", "compares the numbers"),
    ] {
        assert!(
            client.get_hover(context).contains(expected),
            "{context}: {}",
            client.get_hover(context)
        );
    }
    assert_eq!(client.get_hover("no|te"), "");
    for (context, label, index) in [
        ("ADVANCE 1,|", "ADVANCE [mean],[spread]", 1),
        ("(1,2,|3", "Uniform(s,min,max)", 2),
        (")),,|", "GENERATE [mean],[spread],[offset],[limit],[priority]", 2),
    ] {
        let help = client.query_at(context, "signatureHelp", json!({})).unwrap();
        assert_eq!(
            (&help["signatures"][0]["label"], &help["activeParameter"]),
            (&json!(label), &json!(index))
        );
    }
}

#[test]
fn completion_depends_on_field() {
    let mut client = Client::with_model(
        "GENERATE 5\nQUEUE Line\nBusy SEIZE Clerk\nRELEASE \nTRANSFER ,\nLOGIC \nADVANCE Q$\nASSIGN 1, ; note\nTERM",
    );
    assert_eq!(client.list_completions("RELEASE |"), ["Clerk"]);
    assert_eq!(client.list_completions("TRANSFER ,|"), ["Busy"]);
    assert_eq!(client.list_completions("LOGIC |"), ["S", "R", "I"]);
    assert_eq!(client.list_completions("Q$|"), ["Line"]);
    assert_eq!(client.list_completions("no|te"), [""; 0]);
    assert!(client.list_completions("TERM|").contains(&"TERMINATE".to_owned()));
    let values = client.list_completions("ASSIGN 1,|");
    assert!(
        ["Line", "QA$", "AC1", "Exponential"]
            .iter()
            .all(|label| values.contains(&label.to_string())),
        "{values:?}"
    );
}

#[test]
fn rename_follows_scopes() {
    let mut client = Client::with_model(SUBMODEL_TEXT);
    let expected = SUBMODEL_TEXT.replace(" Machine", " Saw").replace(".Machine", ".Saw");
    assert_eq!(client.rename_symbol("Cut.Mach|ine", "Saw").unwrap(), expected);
    assert_eq!(
        client.rename_symbol("P$Si|ze", "Вес").unwrap(),
        SUBMODEL_TEXT.replacen("Size", "Вес", 2)
    );
    assert_eq!(
        client.rename_symbol("0,Do|ne", "Out").unwrap(),
        SUBMODEL_TEXT.replace("Done\nDone", "Out\nOut")
    );
    for name in ["Stage", "Mean_Time", "Twice", "Cut"] {
        assert_eq!(
            client.rename_symbol(&format!("|{name}"), "Other").unwrap(),
            SUBMODEL_TEXT.replace(name, "Other")
        );
    }
    for new_name in ["Done", "seize", "Q1", "a b", "FIFO", ""] {
        assert!(client.rename_symbol("|Cut", new_name).is_err(), "{new_name}");
    }
    let references = client
        .query_at("|Mean_Time", "references", json!({ "context": { "includeDeclaration": false } }))
        .unwrap();
    assert_eq!(
        references,
        json!([{ "uri": client.get_uri("m.gps"), "range": build_range(2, 10, 19) }])
    );
}

#[test]
fn rename_does_not_change_keywords() {
    let text = "GENERATE 1\nAll UNLINK Line,All,ALL\nTRANSFER ALL,All,All";
    assert_eq!(
        Client::with_model(text).rename_symbol("|All", "Each").unwrap(),
        text.replace("All", "Each")
    );
}

#[test]
fn classic_rename_keeps_operands_in_their_columns() {
    let text = " SIMULATE\nM MATRIX MH,2,2\n GENERATE 5\nA ADVANCE X1\n TERMINATE 1\n END";
    let mut client = Client::with_model(text);
    assert_eq!(
        client.rename_symbol("|A ADVANCE", "Away").unwrap(),
        text.replace("A ADVANCE", "Away ADVANCE")
    );
    assert!(
        client.rename_symbol("|A ADVANCE", "Fourteen_chars").is_ok()
            && client.rename_symbol("M|H", "Other").is_err()
    );
    let mut client = Client::with_model(&text.replace("ADVANCE X1", "ADVANCE       X1"));
    assert!(
        client.rename_symbol("|A ADVANCE", "Twelve_chars").unwrap_err().contains("operand column")
    );
}

#[test]
fn symbols_tokens_and_formatting_are_served() {
    let text = "Зал STORAGE 2 ; 😀\nTEST G Q$Зал,1 /* a\nb */";
    let mut client = Client::with_model(text);
    let symbols = client.query_file("m.gps", "documentSymbol", json!({})).unwrap();
    assert_eq!((&symbols[0]["name"], &symbols[0]["range"]), (&json!("Зал"), &build_range(0, 0, 3)));
    let expected = [
        [0, 0, 3, 7, 1],
        [0, 4, 7, 0, 0],
        [0, 8, 1, 4, 0],
        [0, 2, 4, 6, 0],
        [1, 0, 4, 0, 0],
        [0, 5, 1, 1, 0],
        [0, 2, 1, 2, 0],
        [0, 2, 3, 7, 0],
        [0, 4, 1, 4, 0],
        [0, 2, 4, 6, 0],
        [1, 0, 4, 6, 0],
    ];
    assert_eq!(
        client.query_file("m.gps", "semanticTokens/full", json!({})).unwrap()["data"],
        json!(expected.concat())
    );
    let edits = client.query_file("m.gps", "formatting", json!({})).unwrap();
    assert_eq!(apply_edits(text, &edits), client.directory.run_script(&["fmt", "-"], text));
}

#[test]
fn invalid_requests_fail_and_shutdown_succeeds() {
    let mut client = Client::with_model("MARK");
    assert!(
        client
            .query_file("other.gps", "documentSymbol", json!({}))
            .unwrap_err()
            .contains("is not open")
    );
    assert!(client.query_file("m.gps", "hover", json!({ "position": "here" })).is_err());
    assert!(
        client
            .query_file(
                "m.gps",
                "hover",
                json!({ "position": { "line": 9, "character": u32::MAX } })
            )
            .is_ok()
    );
    client.send_notification("textDocument/didChange", json!({}));
    assert_eq!(client.send_request("shutdown", Value::Null), Ok(Value::Null));
    client.send_notification("exit", Value::Null);
    assert_eq!(client.server.wait().unwrap().code(), Some(0));
}

#[test]
fn oversized_message_is_refused() {
    for input in ["Content-Length: 99999999999\r\n\r\n{}".to_owned(), "x".repeat(2000)] {
        let directory = TestDirectory::with_files(&[("input.txt", &input)]);
        let input = fs::File::open(directory.get_path("input.txt")).unwrap();
        let output = directory.build_command(&["lsp"]).stdin(input).output().unwrap();
        CommandOutput::from(output)
            .assert_status(2)
            .assert_stderr_contains("a message exceeds 64 MiB");
    }
}

fn collect_models(directory: &Path, models: &mut Vec<String>) {
    for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        match path.extension() {
            _ if path.is_dir() => collect_models(&path, models),
            Some(extension) if extension == "gps" => models.extend(fs::read_to_string(path)),
            _ => {}
        }
    }
}

/// Each prefix is compiled, and gets the next of the requests in turn.
#[test]
fn server_handles_every_prefix_of_test_models() {
    const METHODS: [&str; 9] = [
        "hover",
        "signatureHelp",
        "completion",
        "definition",
        "references",
        "documentSymbol",
        "semanticTokens/full",
        "codeAction",
        "formatting",
    ];

    let (mut client, mut models, mut prefix_count) =
        (Client::with_model(""), vec![SUBMODEL_TEXT.to_owned()], 0);
    collect_models(Path::new("../tests/models"), &mut models);
    let prefixes = models.iter().flat_map(|text| text.char_indices().map(|(len, _)| &text[..len]));
    for (prefix, method) in prefixes.zip(METHODS.iter().cycle()) {
        client.change_file("m.gps", json!({ "text": prefix }));
        let end = json!({ "line": prefix.matches('\n').count(), "character": 1000 });
        let result = client.query_file(
            "m.gps",
            method,
            json!({ "position": end, "range": { "start": end, "end": end } }),
        );
        assert!(result.is_ok(), "{method}: {result:?}\n{prefix}");
        prefix_count += 1;
    }
    assert!(prefix_count > 5000, "{prefix_count}");
}
