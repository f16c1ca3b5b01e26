//! Records, values and types as text, in the form of `llvm-tblgen -print-records`.

use crate::op::Op;
use crate::pool::{Node, Val, View};
use crate::record::RecordId;
use crate::records::Records;
use crate::store::Store;
use crate::symbol::Symbol;
use crate::types::{Type, TypeKind};
use std::fmt::Write;
use std::io;

impl Records {
    /// Writes what `llvm-tblgen -print-records` does.
    pub fn print(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut text = String::from("------------- Classes -----------------\n");
        let (classes, defs) = (self.classes().map(|class| class.id()), self.defs().map(|def| def.id()));
        for (keyword, records) in [("class ", self.store.by_name(classes)), ("def ", self.store.by_name(defs))] {
            if keyword == "def " {
                text.push_str("------------- Defs -----------------\n");
            }
            for record in records {
                text.push_str(keyword);
                self.store.write_record(&mut text, record);
                flush_if_large(&mut text, out)?;
            }
        }
        out.write_all(text.as_bytes())
    }
}

pub(crate) fn flush_if_large(text: &mut String, out: &mut dyn io::Write) -> io::Result<()> {
    if text.len() > 1 << 16 {
        out.write_all(text.as_bytes())?;
        text.clear();
    }
    Ok(())
}

/// Writes `items` with `separator` between them.
pub(crate) fn write_joined<T>(
    out: &mut String,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(separator);
        }
        write(out, item);
    }
}

impl Store {
    pub fn by_name(&self, records: impl Iterator<Item = RecordId>) -> Vec<RecordId> {
        let mut records: Vec<RecordId> = records.collect();
        records.sort_by(|&a, &b| self.name_of(a).cmp(self.name_of(b)));
        records
    }

    pub fn show(&self, val: Val) -> String {
        let mut text = String::new();
        self.write_value(&mut text, val);
        text
    }

    pub fn show_type(&self, ty: Type) -> String {
        let mut text = String::new();
        self.write_type(&mut text, ty);
        text
    }

    pub fn write_record(&self, out: &mut String, id: RecordId) {
        let (record, shape) = (self.record(id), self.shape_of(id));
        out.push_str(self.name_of(id));
        let params = record.template.map_or(&[][..], |template| &self.template(template).params);
        if !params.is_empty() {
            out.push('<');
            write_joined(out, ", ", params, |out, param| self.write_field(out, param.ty, param.name, param.default));
            out.push('>');
        }
        out.push_str(if shape.classes.is_empty() { " {" } else { " {\t// " });
        write_joined(out, " ", &shape.classes, |out, &class| out.push_str(self.name_of(class)));
        out.push('\n');
        for (is_loose, prefix) in [(true, "  field "), (false, "  ")] {
            for (slot, &value) in shape.slots().iter().zip(&record.values).filter(|field| field.0.is_loose == is_loose)
            {
                out.push_str(prefix);
                self.write_field(out, slot.ty, slot.name, value);
                out.push_str(";\n");
            }
        }
        out.push_str("}\n");
    }

    fn write_field(&self, out: &mut String, ty: Type, name: Symbol, value: Val) {
        if value.is_code() {
            out.push_str("code");
        } else {
            self.write_type(out, ty);
        }
        out.extend([" ", self.symbols.text(name), " = "]);
        self.write_value(out, value);
    }

    fn write_type(&self, out: &mut String, ty: Type) {
        match self.types.kind(ty) {
            TypeKind::None => out.push('?'),
            TypeKind::Bit => out.push_str("bit"),
            TypeKind::Int => out.push_str("int"),
            TypeKind::String => out.push_str("string"),
            TypeKind::Dag => out.push_str("dag"),
            TypeKind::Bits(width) => _ = write!(out, "bits<{width}>"),
            TypeKind::List(_) => {
                let nested: Vec<Type> = std::iter::successors(Some(ty), |&ty| self.types.element(ty)).collect();
                let depth = nested.len() - 1;
                out.push_str(&"list<".repeat(depth));
                self.write_type(out, nested[depth]);
                out.push_str(&">".repeat(depth));
            }
            TypeKind::Record(classes) if classes.len() == 1 => out.push_str(self.name_of(classes[0])),
            TypeKind::Record(classes) => {
                out.push('{');
                write_joined(out, ", ", classes, |out, &class| out.push_str(self.name_of(class)));
                out.push('}');
            }
        }
    }

    pub fn write_value(&self, out: &mut String, val: Val) {
        match self.pool.view(val) {
            View::Node(node) => self.write_node(out, node),
            view => self.write_atom(out, view),
        }
    }

    fn write_atom(&self, out: &mut String, atom: View) {
        match atom {
            View::Bit(bit) => out.push(if bit { '1' } else { '0' }),
            View::Int(int) => _ = write!(out, "{int}"),
            View::Str(text) => out.extend(["\"", self.symbols.text(text), "\""]),
            View::Code(text) => out.extend(["[{", self.symbols.text(text), "}]"]),
            View::Def(id) => out.push_str(self.name_of(id)),
            View::Unset | View::Node(_) => out.push('?'),
        }
    }

    fn write_node(&self, out: &mut String, node: Node) {
        let operands = self.pool.slice(node.span());
        for index in 0..operands.len() {
            let index = if node.op == Op::Bits { operands.len() - 1 - index } else { index };
            if self.write_before_operand(out, node, index) {
                self.write_value(out, operands[index]);
            }
        }
        out.push_str(match node.op {
            Op::Bits if operands.is_empty() => "{  }",
            Op::List if operands.is_empty() => "[]",
            Op::Instance if operands.len() == 1 => "<>",
            Op::Bits => " }",
            Op::BitOf => "}",
            Op::List | Op::Element | Op::Slice => "]",
            Op::Instance => ">",
            Op::Var | Op::Anonymous | Op::Field | Op::Span => "",
            _ => ")",
        });
    }

    /// Writes the punctuation before an operand. Returns false if that dealt with the operand too, as for a name.
    /// This is apart from `write_node` to keep the frames of the recursion small.
    #[inline(never)]
    fn write_before_operand(&self, out: &mut String, node: Node, index: usize) -> bool {
        let operands = self.pool.slice(node.span());
        let is_odd = index % 2 == 1;
        let (before, is_name) = match (node.op, index) {
            (Op::Bits, _) if index + 1 == operands.len() => ("{ ", false),
            (Op::Bits, _) => (", ", false),
            (Op::Var | Op::Anonymous, _) => ("", true),
            (Op::List, 0) | (Op::Element | Op::Slice, 1) => ("[", false),
            (Op::Dag, 0) => ("(", false),
            (Op::Dag, _) if is_odd && operands[index] == Val::UNSET => return false,
            (Op::Dag, _) if is_odd => (":$", true),
            (Op::Dag, 2) => (" ", false),
            (Op::BitOf | Op::Field | Op::Instance | Op::Element | Op::Slice | Op::Span, 0) => ("", false),
            (Op::BitOf, _) => ("{", false),
            (Op::Field, _) => (".", true),
            (Op::Span, _) => ("...", false),
            (Op::Instance, 1) => ("<", false),
            (Op::Instance, _) if !is_odd => (": ", false),
            (Op::Cond, _) if is_odd => (": ", false),
            (Op::IsA | Op::Exists | Op::Instances, 1) => return false,
            (op, 0) => {
                out.extend(["!", op.name()]);
                let ty = match op {
                    Op::Cast | Op::GetDagArg => Some(node.ty),
                    Op::IsA | Op::Exists | Op::Instances => Some(Type::from_operand(operands[1])),
                    _ => None,
                };
                if let Some(ty) = ty {
                    out.extend(["<", &self.show_type(ty), ">"]);
                }
                ("(", matches!(op, Op::Foreach | Op::Filter))
            }
            (op, _) => (", ", op.binders().is_some_and(|binders| binders.contains(&index))),
        };
        out.push_str(before);
        match operands[index].symbol().filter(|_| is_name) {
            Some(name) => out.push_str(self.symbols.text(name)),
            None => return true,
        }
        false
    }
}
