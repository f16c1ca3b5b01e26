//! Call sites. They let a debugger find what a callee's registers held at its entry, and the frames that tail calls
//! have replaced.

use gimli::constants::*;
use gisel_mir::Symbol;
use gisel_mir::debug::{Field, Kind, Node};
use gisel_mir::module::{Linkage, SymbolKind};

use super::functions::DEFINITION;
use super::tree::EntryId;
use super::unit::Unit;
use crate::locations::part_of;
use crate::object::Place;
use crate::{Code, Locations, Op};

impl<'a> Unit<'a, '_> {
    /// DWARF 5's name, or the GNU extension that it came from.
    pub fn standard_or_gnu<T>(&self, standard: T, gnu: T) -> T {
        if self.shared.version >= 5 { standard } else { gnu }
    }

    /// A function that is declared, or that has its code in this unit.
    fn callee(&self, symbol: Symbol) -> Option<Node<'a>> {
        let data = &self.object.module[symbol];
        let symbol = match data.kind {
            SymbolKind::Alias { target, offset: 0, .. } if data.linkage == Linkage::Private => target,
            _ => symbol,
        };
        let node = self.node(*self.shared.subprograms.get(&symbol)?);
        let is_declaration = node.kind() == Kind::Subprogram && node.number(Field::SpFlags) & DEFINITION == 0;
        (is_declaration || self.concrete.get(node.id).is_some()).then_some(node)
    }

    pub fn add_call_sites(&mut self, function: EntryId, code: &Code, locations: &Locations) {
        for call in &locations.calls {
            let callee = call.callee.and_then(|symbol| self.callee(symbol));
            let values = part_of(&locations.arguments, &call.arguments).iter();
            let values = values.map(|(register, ops)| (*register, part_of(&locations.ops, ops)));
            let target = values.clone().find(|&(register, ops)| register.is_none() && self.can_express(ops));
            // A debugger must know of every tail call, or it would take one caller's arguments for another's.
            if callee.is_none() && target.is_none() && !call.is_tail {
                continue;
            }
            let site = self.tree.add(function, self.standard_or_gnu(DW_TAG_call_site, DW_TAG_GNU_call_site));
            if let Some(callee) = callee {
                self.link(self.standard_or_gnu(DW_AT_call_origin, DW_AT_abstract_origin), callee);
            }
            if let Some((_, ops)) = target {
                self.add_expression(self.standard_or_gnu(DW_AT_call_target, DW_AT_GNU_call_site_target), ops);
            }
            self.tree.flag(self.standard_or_gnu(DW_AT_call_tail_call, DW_AT_GNU_tail_call), call.is_tail);
            self.address(
                self.standard_or_gnu(DW_AT_call_return_pc, DW_AT_low_pc),
                Place::Code(code.symbol, call.after),
            );
            for (register, ops) in values {
                let Some(register) = register.filter(|_| self.can_express(ops)) else { continue };
                self.tree.add(site, self.standard_or_gnu(DW_TAG_call_site_parameter, DW_TAG_GNU_call_site_parameter));
                self.add_expression(DW_AT_location, &[Op::Register(register)]);
                self.add_expression(self.standard_or_gnu(DW_AT_call_value, DW_AT_GNU_call_site_value), ops);
            }
        }
    }
}
