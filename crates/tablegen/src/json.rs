//! Records as JSON, in the form of `llvm-tblgen -dump-json`: one line, with the keys of every object sorted.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde_core::Serializer;
use serde_json::{Value, json};

use crate::op::Op;
use crate::pool::{Val, View};
use crate::record::{Record, RecordId};
use crate::records::Records;
use crate::store::Store;

/// A member of the top-level object.
enum Member {
    Instances,
    Version,
    Def(RecordId),
}

impl Records {
    /// Writes what `llvm-tblgen -dump-json` does.
    pub fn dump_json(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        // Values nest as deeply here as when they were loaded.
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(crate::limits::STACK_BYTES);
            let thread = thread.spawn_scoped(scope, || self.write_json(out))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let defs = self.store.by_name(self.defs().map(Record::id));
        let mut members: Vec<_> = defs.iter().map(|&def| (self.store.name_of(def), Member::Def(def))).collect();
        for (key, member) in [("!instanceof", Member::Instances), ("!tablegen_json_version", Member::Version)] {
            members.insert(members.partition_point(|other| other.0 < key), (key, member));
        }
        // One member is built at a time, since a target has hundreds of megabytes of them.
        let build = |(key, member)| match member {
            Member::Instances => (key, self.instances(&defs)),
            Member::Version => (key, json!(1)),
            Member::Def(def) => (key, record(self.get(def))),
        };
        let mut out = BufWriter::new(out);
        serde_json::Serializer::new(&mut out).collect_map(members.into_iter().map(build))?;
        writeln!(out)?;
        out.flush()
    }

    fn instances(&self, defs: &[RecordId]) -> Value {
        let mut instances: BTreeMap<_, _> = self.classes().map(|class| (class.name(), Vec::new())).collect();
        for def in defs.iter().map(|&def| self.get(def)) {
            def.superclasses().for_each(|class| instances.entry(class.name()).or_default().push(def.name()));
        }
        json!(instances)
    }
}

fn record(def: Record) -> Value {
    let store = &def.records.store;
    let steps = store.sources.steps(store.record(def.id).trail);
    let places = steps.iter().filter(|step| !step.is_through_loop).map(|step| {
        let position = store.sources.position(step.loc);
        let file = std::path::Path::new(position.file).file_name().unwrap_or_default();
        format!("{}:{}", file.display(), position.line)
    });
    let marked = def.fields().filter(|field| field.has_field_keyword()).map(|field| field.name());
    let about = [
        ("!anonymous", json!(def.is_anonymous())),
        ("!fields", marked.collect()),
        ("!locs", places.collect()),
        ("!name", json!(def.name())),
        ("!superclasses", def.superclasses().map(Record::name).collect()),
    ];
    about.into_iter().chain(def.fields().map(|field| (field.name(), value(store, field.value().val)))).collect()
}

fn value(store: &Store, val: Val) -> Value {
    match store.pool.view(val) {
        View::Unset => Value::Null,
        View::Bit(bit) => json!(u8::from(bit)),
        View::Int(number) => json!(number),
        View::Str(text) | View::Code(text) => json!(store.symbols.text(text)),
        View::Node(node) if matches!(node.op, Op::Bits | Op::List) => {
            store.pool.operands(val).iter().map(|&item| value(store, item)).collect()
        }
        View::Node(node) if node.op == Op::Dag => dag(store, val),
        _ => reference(store, val),
    }
}

fn dag(store: &Store, dag: Val) -> Value {
    let pairs = store.pool.operands(dag).as_chunks::<2>().0;
    let ([operator, name], printable) = (pairs[0], store.show(dag));
    let args: Value = pairs[1..].iter().map(|pair| Value::from_iter(pair.map(|part| value(store, part)))).collect();
    // `json!` would copy the nested values at every level.
    let mut object = json!({ "kind": "dag", "printable": printable });
    (object["operator"], object["args"]) = (value(store, operator), args);
    if let Some(name) = name.symbol() {
        object["name"] = json!(store.symbols.text(name));
    }
    object
}

/// A def, a variable, a bit of one, or any other expression.
fn reference(store: &Store, val: Val) -> Value {
    let (printable, name_of) = (store.show(val), |val| Some(store.symbols.text(store.pool.variable_name(val)?)));
    if val.def().is_some() {
        json!({ "kind": "def", "def": printable, "printable": printable })
    } else if let Some(&[whole, index]) = store.pool.operands_of(val, Op::BitOf)
        && let Some(name) = name_of(whole)
    {
        json!({ "kind": "varbit", "var": name, "index": index.index(), "printable": printable })
    } else if let Some(name) = name_of(val) {
        json!({ "kind": "var", "var": name, "printable": printable })
    } else {
        json!({ "kind": "complex", "printable": printable })
    }
}
