//! The open buffers, and the analysis of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use gpss_compiler::{Code, File, Options};
use line_index::LineIndex;
use lsp_types::{
    DidChangeTextDocumentParams, PublishDiagnosticsParams,
    TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri,
};

use crate::analysis::{Analysis, Document, to_offset};
use crate::diagnostics::list_diagnostics;

struct Buffer {
    /// With `\n` for each line ending.
    text: Arc<str>,
    version: i32,
    /// The path, which is canonical if the file exists, unless the buffer has none.
    path: Option<PathBuf>,
    /// The buffer compiled as a model, unless that is outdated.
    analysis: Option<Rc<Analysis>>,
}

pub(crate) struct Workspace {
    options: Options,
    buffers: BTreeMap<Uri, Buffer>,
    /// The buffers whose diagnostics may have changed.
    changed_uris: BTreeSet<Uri>,
    /// The files that are not open, and for which diagnostics have been published.
    published_uris: BTreeSet<Uri>,
}

fn normalize_line_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl Workspace {
    pub(crate) fn new(options: Options) -> Self {
        Self {
            options,
            buffers: BTreeMap::new(),
            changed_uris: BTreeSet::new(),
            published_uris: BTreeSet::new(),
        }
    }

    pub(crate) fn open_buffer(
        &mut self,
        TextDocumentItem { uri, version, text, .. }: TextDocumentItem,
    ) {
        let path = uri
            .to_file_path()
            .ok()
            .filter(|_| uri.scheme() == "file")
            .map(|path| path.canonicalize().unwrap_or(path));
        self.buffers.insert(
            uri,
            Buffer { text: normalize_line_endings(&text).into(), version, path, analysis: None },
        );
        self.invalidate_all();
    }

    pub(crate) fn close_buffer(&mut self, uri: &Uri) {
        self.invalidate_all();
        self.buffers.remove(uri);
        self.published_uris.insert(uri.clone());
    }

    pub(crate) fn change_buffer(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) {
        let uri = text_document.text_document_identifier.uri;
        let Some(buffer) = self.buffers.get_mut(&uri) else { return };
        let mut text = buffer.text.to_string();
        for change in content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => {
                    text = normalize_line_endings(&whole.text)
                }
                Change::TextDocumentContentChangePartial(part) => {
                    let index = LineIndex::new(&text);
                    let [start, end] = [part.range.start, part.range.end]
                        .map(|position| to_offset(&text, &index, position));
                    text.replace_range(start..end.max(start), &normalize_line_endings(&part.text));
                }
            }
        }
        (buffer.text, buffer.version) = (text.into(), text_document.version);
        self.invalidate_where(|analysis| {
            analysis.find_file_index(&uri).is_some()
                || analysis
                    .compilation
                    .diagnostics
                    .iter()
                    .any(|error| error.code == Code::UnreadableFile)
        });
        self.changed_uris.insert(uri);
    }

    /// Discards every analysis, since any file on the disk may have changed.
    pub(crate) fn invalidate_all(&mut self) {
        self.invalidate_where(|_| true);
        self.changed_uris.extend(self.buffers.keys().cloned());
    }

    fn invalidate_where(&mut self, is_outdated: impl Fn(&Analysis) -> bool) {
        for analysis in self
            .buffers
            .values_mut()
            .filter_map(|buffer| buffer.analysis.take_if(|analysis| is_outdated(analysis)))
        {
            self.changed_uris.extend(analysis.uris.iter().flatten().cloned());
        }
    }

    fn analyze_buffer(&self, uri: &Uri, buffer: &Buffer) -> Analysis {
        let file = File::from_text(
            uri.path_segments().and_then(Iterator::last).unwrap_or(uri.path()),
            &buffer.text,
            "",
        );
        let file = buffer.path.iter().fold(file, |file, path| file.with_path(path));
        let options = Options {
            sandbox_root: self.options.sandbox_root.clone().or_else(|| {
                Some(
                    std::path::absolute(Path::new(".").join(&file.base_directory))
                        .unwrap_or_default(),
                )
            }),
            unsaved_files: self
                .buffers
                .values()
                .filter_map(|other| Some((other.path.clone()?, Arc::clone(&other.text))))
                .collect(),
            ..self.options.clone()
        };
        Analysis::new(file, uri, options, |path| {
            let open = self.buffers.iter().find(|(_, other)| other.path.as_deref() == Some(path));
            open.map(|(uri, _)| uri.clone()).or_else(|| Uri::from_file_path(path).ok())
        })
    }

    /// Returns the analyses of the buffers that no other buffer includes.
    fn list_models(&mut self) -> Vec<Rc<Analysis>> {
        let outdated = self.buffers.iter().filter(|(_, buffer)| buffer.analysis.is_none());
        for (uri, analysis) in Vec::from_iter(
            outdated.map(|(uri, buffer)| (uri.clone(), self.analyze_buffer(uri, buffer))),
        ) {
            self.changed_uris.extend(analysis.uris.iter().flatten().cloned());
            self.buffers.entry(uri).and_modify(|buffer| buffer.analysis = Some(Rc::new(analysis)));
        }
        let analyses = Vec::from_iter(
            self.buffers.iter().filter_map(|(uri, buffer)| Some((uri, buffer.analysis.as_ref()?))),
        );
        // Files that include each other are both models.
        let is_included = |uri, analysis: &Analysis| {
            analyses.iter().any(|(other_uri, other)| {
                other.find_file_index(uri).is_some()
                    && analysis.find_file_index(other_uri).is_none()
            })
        };
        analyses
            .iter()
            .filter(|(uri, analysis)| !is_included(uri, analysis))
            .map(|&(_, analysis)| Rc::clone(analysis))
            .collect()
    }

    /// Returns the file at `uri` as part of an open model.
    pub(crate) fn get_document(&mut self, uri: &Uri) -> Option<Document> {
        find_document(&self.list_models(), uri)
    }

    /// Returns the diagnostics of each file for which they may have changed since the last call.
    pub(crate) fn take_diagnostic_updates(&mut self) -> Vec<PublishDiagnosticsParams> {
        if self.changed_uris.is_empty() {
            return Vec::new();
        }
        let models = self.list_models();
        let updates = std::mem::take(&mut self.changed_uris).into_iter().filter_map(|uri| {
            let diagnostics = find_document(&models, &uri)
                .map(|document| list_diagnostics(&document))
                .unwrap_or_default();
            let version = self.buffers.get(&uri).map(|buffer| buffer.version);
            let was_published = self.published_uris.remove(&uri);
            self.published_uris
                .extend((version.is_none() && !diagnostics.is_empty()).then(|| uri.clone()));
            (version.is_some() || was_published || !diagnostics.is_empty())
                .then_some(PublishDiagnosticsParams { uri, version, diagnostics })
        });
        updates.collect()
    }
}

fn find_document(models: &[Rc<Analysis>], uri: &Uri) -> Option<Document> {
    let documents = models.iter().filter_map(|analysis| {
        Some(Document { file_index: analysis.find_file_index(uri)?, analysis: Rc::clone(analysis) })
    });
    documents.min_by_key(|document| document.file_index)
}
