//! The elements of an InkML document that bear on its ink.

use quick_xml::Reader;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesStart, Event};
use zeroize::Zeroizing;

use crate::error::{excerpt, shortened};

/// How deep XML elements may nest.
pub const MAX_XML_DEPTH: usize = 256;
const MAX_ELEMENTS: usize = 1_000_000;

/// Anything else, such as a brush or an annotation, is skipped with all that it holds.
const NAMES: [&str; 14] = [
    "sampleRate",
    "ink",
    "definitions",
    "context",
    "inkSource",
    "traceFormat",
    "intermittentChannels",
    "channel",
    "channelProperties",
    "channelProperty",
    "timestamp",
    "traceGroup",
    "trace",
    "regularChannels",
];

/// What is wrong, and on which line.
pub(super) struct Fault {
    pub(super) line: u64,
    pub(super) cause: String,
}

pub(super) struct Element {
    pub(super) name: &'static str,
    pub(super) line: u64,
    pub(super) children: Vec<Element>,
    /// Kept for a trace only.
    pub(super) text: Zeroizing<String>,
    attributes: String,
}

impl Element {
    /// The attribute with this name, whatever its prefix.
    pub(super) fn attribute(&self, name: &str) -> Option<String> {
        let mut attributes = Attributes::new(&self.attributes, 0);
        let found = attributes
            .with_checks(false)
            .flatten()
            .find(|a| a.key.local_name().as_ref() == name);
        found.map(|attribute| attribute.value.trim().to_owned())
    }

    pub(super) fn number(&self, name: &str) -> Result<Option<f64>, Fault> {
        let parse = |text: String| {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| {
                self.fault(format!(
                    "{name}: expected a number, found {}",
                    excerpt(&text)
                ))
            })
        };
        self.attribute(name).map(parse).transpose()
    }

    pub(super) fn named(&self, name: &'static str) -> impl Iterator<Item = &Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(super) fn fault(&self, cause: impl ToString) -> Fault {
        Fault {
            line: self.line,
            cause: cause.to_string(),
        }
    }
}

/// The `ink` element, which may lie inside other XML. No entity is ever expanded.
pub(super) fn parse(text: &str) -> Result<Element, Fault> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut tree = Tree::default();
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += text.as_bytes()[counted..position]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count() as u64;
        counted = position;
        let fault = |cause: String| Fault { line, cause };
        match reader
            .read_event()
            .map_err(|cause| fault(invalid(&cause)))?
        {
            Event::Start(start) => tree.start(&start, line).map_err(fault)?,
            Event::End(_) => tree.end(),
            Event::Text(text) => tree.text(&text),
            Event::CData(text) => tree.text(&text),
            Event::GeneralRef(name) => match &*name {
                "apos" => tree.text("'"),
                "quot" => tree.text("\""),
                _ => tree.text(
                    name.resolve_char_ref()
                        .ok()
                        .flatten()
                        .unwrap_or('&')
                        .encode_utf8(&mut [0; 4]),
                ),
            },
            Event::DocType(declaration) if declaration.contains("<!ENTITY") => {
                return Err(fault(
                    "the XML declares entities, which are not allowed; remove its DTD".into(),
                ));
            }
            Event::Eof if !tree.open.is_empty() => {
                return Err(fault(
                    "the file is truncated: an XML element is never closed".into(),
                ));
            }
            Event::Eof => {
                return tree
                    .root
                    .ok_or_else(|| fault("this XML is not InkML: it has no <ink> element".into()));
            }
            _ => {}
        }
    }
}

/// The parser quotes a broken tag in full, and that may hold a whole trace.
fn invalid(cause: &impl ToString) -> String {
    let cause = cause.to_string();
    let parts = cause.split('`').enumerate();
    let parts = parts.map(|(index, part)| shortened(part, if index % 2 == 1 { 16 } else { 80 }));
    format!(
        "the XML is not valid: {}",
        parts.take(5).collect::<Vec<_>>().join("`")
    )
}

#[derive(Default)]
struct Tree {
    /// The open elements, outermost first. Skipped ones are `None`.
    open: Vec<Option<Element>>,
    root: Option<Element>,
    kept: usize,
}

impl Tree {
    fn start(&mut self, start: &BytesStart, line: u64) -> Result<(), String> {
        if self.open.len() == MAX_XML_DEPTH {
            return Err("the XML is nested deeper than the limit of 256".into());
        }
        if let Some(cause) = start.attributes().with_checks(false).find_map(Result::err) {
            return Err(invalid(&cause));
        }
        let name = NAMES
            .into_iter()
            .find(|&name| start.local_name().as_ref() == name);
        let name = name.filter(|&name| match name {
            "ink" => self.open.iter().all(Option::is_none),
            _ => matches!(self.open.last(), Some(Some(_))),
        });
        if name == Some("ink") && self.root.is_some() {
            return Err("a second <ink> element; a file holds one sample".into());
        }
        self.kept += usize::from(name.is_some());
        if self.kept > MAX_ELEMENTS {
            return Err("the ink is over the limit of 1,000,000 elements".into());
        }
        self.open.push(name.map(|name| Element {
            name,
            line,
            children: Vec::new(),
            text: Zeroizing::default(),
            attributes: start.attributes_raw().to_owned(),
        }));
        Ok(())
    }

    fn end(&mut self) {
        if let Some(Some(mut element)) = self.open.pop() {
            element.children.shrink_to_fit();
            match self.open.last_mut() {
                Some(Some(parent)) => parent.children.push(element),
                _ => self.root = Some(element),
            }
        }
    }

    fn text(&mut self, text: &str) {
        if let Some(Some(element)) = self.open.last_mut()
            && element.name == "trace"
        {
            element.text.push_str(text);
        }
    }
}
