//! What the metadata outside function bodies says to the back end.

use gisel_mir::debug::{Kind, Metadata, Node, NodeId};
use gisel_mir::{Module, Symbol, Type, sign_extend};

use crate::constants::{Const, ConstKind, join};
use crate::error::Result;
use crate::translate::Attachment;

/// The node for a constant of type `ty`, if it is an integer or a symbol.
pub fn push_constant_node(store: &mut Metadata, constant: &Const, ty: Type) -> Option<NodeId> {
    let bits = ty.lane_bits();
    Some(match constant.kind {
        ConstKind::Zero if ty.is_int() => store.push_integer(0, bits),
        ConstKind::Bits(words) if ty.is_int() => store.push_integer(sign_extend(join(words), bits), bits),
        ConstKind::Symbol(symbol) => store.push_index(Kind::Symbol, symbol.0),
        _ => return None,
    })
}

fn text(node: Node) -> String {
    node.signed().map_or_else(|| String::from_utf8_lossy(node.text()).into_owned(), |number| number.to_string())
}

pub fn add_named_metadata(module: &mut Module, name: &[u8], nodes: &[NodeId]) {
    module.named_metadata.push(String::from_utf8_lossy(name).into_owned());
    let nodes = nodes.iter().map(|&id| module.debug.metadata.node(id));
    let strings = nodes.clone().flat_map(Node::elements).map(text);
    match name {
        b"llvm.ident" => module.producers.extend(strings),
        b"llvm.commandline" => module.command_lines.extend(strings),
        b"llvm.dependent-libraries" => module.libraries.extend(strings),
        b"llvm.linker.options" => module.linker_options.extend(strings),
        b"llvm.module.flags" => module.flags.extend(nodes.filter_map(|node| {
            let mut parts = node.elements().skip(1);
            Some((text(parts.next()?), text(parts.next()?)))
        })),
        b"llvm.dbg.cu" => {
            module.debug.units.extend(nodes.filter(|node| node.kind() == Kind::CompileUnit).map(|node| node.id));
        }
        _ => {}
    }
}

/// Metadata on a variable or a declaration.
pub fn attach(module: &mut Module, symbol: Symbol, attachment: Attachment, node: NodeId) -> Result<()> {
    let data = &mut module.symbols[symbol.index()];
    match attachment {
        Attachment::Debug if !data.is_function() => module.debug.globals.push((symbol, node)),
        Attachment::Debug => module.debug.declarations.push((symbol, node)),
        Attachment::Absolute => data.is_far = true,
        Attachment::Excluded => data.is_excluded = true,
        Attachment::Associated => {
            let Some(other) = module.debug.metadata.node(node).elements().next() else {
                bail!("`!associated` needs a symbol or null")
            };
            data.associated = Some((other.kind() == Kind::Symbol).then(|| Symbol(other.index())));
        }
        _ => {}
    }
    Ok(())
}
