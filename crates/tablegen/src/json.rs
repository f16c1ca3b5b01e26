//! Records as JSON, in the form of `llvm-tblgen -dump-json`: one line, with the keys of every object sorted.

use crate::op::Op;
use crate::pool::{Val, View};
use crate::print::{flush_if_large, write_joined};
use crate::record::{Record, RecordId};
use crate::records::Records;
use crate::store::Store;
use std::fmt::Write;
use std::io;

/// A member of the top-level object.
enum Member {
    Instances,
    Version,
    Def(RecordId),
}

impl Records {
    /// Writes what `llvm-tblgen -dump-json` does.
    pub fn dump_json(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let defs = self.store.by_name(self.defs().map(Record::id));
        let mut members: Vec<_> = defs.iter().map(|&def| (self.store.name_of(def), Member::Def(def))).collect();
        for (key, member) in [("!instanceof", Member::Instances), ("!tablegen_json_version", Member::Version)] {
            members.insert(members.partition_point(|other| other.0 < key), (key, member));
        }
        let mut text = String::new();
        for (index, (key, member)) in members.into_iter().enumerate() {
            text.push(if index == 0 { '{' } else { ',' });
            write_string(&mut text, key);
            text.push(':');
            match member {
                Member::Instances => self.write_instances(&mut text, &defs),
                Member::Version => text.push('1'),
                Member::Def(def) => write_def(&mut text, self.get(def)),
            }
            flush_if_large(&mut text, out)?;
        }
        text.push_str("}\n");
        out.write_all(text.as_bytes())
    }

    fn write_instances(&self, out: &mut String, defs: &[RecordId]) {
        let mut instances = vec![Vec::new(); self.id_count()];
        for &def in defs {
            self.store.shape_of(def).classes.iter().for_each(|class| instances[class.index()].push(def));
        }
        out.push('{');
        write_joined(out, ",", self.store.by_name(self.classes().map(Record::id)), |out, class| {
            write_string(out, self.store.name_of(class));
            out.push(':');
            write_strings(out, instances[class.index()].iter().map(|&def| self.store.name_of(def)));
        });
        out.push('}');
    }
}

fn write_def(out: &mut String, def: Record) {
    let _ = write!(out, r#"{{"!anonymous":{},"!fields":"#, def.is_anonymous());
    write_strings(out, def.fields().filter(|field| field.has_field_keyword()).map(|field| field.name()));
    out.push_str(r#","!locs":"#);
    let store = &def.records.store;
    let steps = store.sources.steps(store.record(def.id).trail);
    write_strings(
        out,
        steps.iter().filter(|step| !step.is_through_loop).map(|step| {
            let position = store.sources.position(step.loc);
            let file = std::path::Path::new(position.file).file_name().unwrap_or_default();
            format!("{}:{}", file.display(), position.line)
        }),
    );
    out.push_str(r#","!name":"#);
    write_string(out, def.name());
    out.push_str(r#","!superclasses":"#);
    write_strings(out, def.superclasses().map(Record::name));
    let mut fields: Vec<_> = def.fields().map(|field| (field.name(), field.value().val)).collect();
    fields.sort_by_key(|field| field.0);
    for (name, value) in fields {
        out.push(',');
        write_string(out, name);
        out.push(':');
        write_value(out, store, value);
    }
    out.push('}');
}

fn write_value(out: &mut String, store: &Store, val: Val) {
    let operands = store.pool.operands(val);
    match store.pool.view(val) {
        View::Unset => out.push_str("null"),
        View::Bit(_) | View::Int(_) => store.write_value(out, val),
        View::Str(text) | View::Code(text) => write_string(out, store.symbols.text(text)),
        View::Node(node) if matches!(node.op, Op::Bits | Op::List) => {
            out.push('[');
            write_joined(out, ",", operands, |out, &item| write_value(out, store, item));
            out.push(']');
        }
        View::Node(node) if node.op == Op::Dag => write_dag(out, store, val),
        _ => write_reference(out, store, val),
    }
}

fn write_dag(out: &mut String, store: &Store, dag: Val) {
    let pairs = store.pool.operands(dag).as_chunks::<2>().0;
    out.push_str(r#"{"args":["#);
    for (index, &[value, name]) in pairs[1..].iter().enumerate() {
        out.push_str(if index == 0 { "[" } else { ",[" });
        write_value(out, store, value);
        out.push(',');
        write_value(out, store, name);
        out.push(']');
    }
    out.push_str(r#"],"kind":"dag""#);
    if let Some(name) = pairs[0][1].symbol() {
        write_member(out, "name", store.symbols.text(name));
    }
    out.push_str(r#","operator":"#);
    write_value(out, store, pairs[0][0]);
    write_member(out, "printable", &store.show(dag));
    out.push('}');
}

/// A def, a variable, a bit of one, or any other expression.
fn write_reference(out: &mut String, store: &Store, val: Val) {
    let printable = store.show(val);
    let mut variable = store.pool.variable_name(val);
    if val.def().is_some() {
        out.push_str(r#"{"def":"#);
        write_string(out, &printable);
        out.push_str(r#","kind":"def""#);
    } else if let Some(&[whole, index]) = store.pool.operands_of(val, Op::BitOf)
        && let Some(name) = store.pool.variable_name(whole)
    {
        variable = Some(name);
        let _ = write!(out, r#"{{"index":{},"kind":"varbit""#, index.index());
    } else {
        out.push_str(if variable.is_some() { r#"{"kind":"var""# } else { r#"{"kind":"complex""# });
    }
    write_member(out, "printable", &printable);
    if let Some(name) = variable {
        write_member(out, "var", store.symbols.text(name));
    }
    out.push('}');
}

fn write_member(out: &mut String, key: &str, text: &str) {
    out.extend([",\"", key, "\":"]);
    write_string(out, text);
}

fn write_strings(out: &mut String, strings: impl Iterator<Item = impl AsRef<str>>) {
    out.push('[');
    write_joined(out, ",", strings, |out, text| write_string(out, text.as_ref()));
    out.push(']');
}

fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\t' => out.push_str("\\t"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            ..' ' => _ = write!(out, "\\u{:04x}", u32::from(c)),
            _ => out.push(c),
        }
    }
    out.push('"');
}
