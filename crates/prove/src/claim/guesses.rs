//! First guesses at the choices with which the old code imitates the new. A bad guess costs time, never soundness.

use gisel_mir::Flags;

use super::program::{Side, Site};
use super::{Encoder, Value};
use crate::term::Bits;

impl<'g> Encoder<'g> {
    pub(super) fn old_sites(&self) -> impl Iterator<Item = &Site<'g>> {
        self.sites.iter().filter(|site| site.side == Side::Old)
    }

    /// Zeros; and the choices of the new code's like instructions, or else its `result`.
    pub(super) fn guesses(&self, result: Bits<'g>) -> Vec<Vec<Bits<'g>>> {
        let old: Vec<&Site> = self.old_sites().collect();
        let zeros: Vec<Bits> = old.iter().flat_map(|site| &site.choices).map(|choice| choice.number(0)).collect();
        let mut mirrored = Vec::new();
        for (index, site) in old.iter().enumerate() {
            let partner = self.partner(site, &old[index + 1..]);
            mirrored.extend(site.choices.iter().enumerate().map(|(index, choice)| match partner {
                _ if choice.width() > 1 => result.zext(choice.width()),
                Some(partner) if partner.flags.get(Flags::NSZ).0.as_constant() == Some(0) => partner.choices[index],
                Some(partner) => partner.choices[index] & partner.flags.get(Flags::NSZ),
                None => choice.number(0),
            }));
        }
        if mirrored == zeros { vec![zeros] } else { vec![mirrored, zeros] }
    }

    /// The new instruction with the same opcode and place among those, counted from the end. The root has the last.
    fn partner(&self, site: &Site<'g>, later: &[&Site<'g>]) -> Option<&Site<'g>> {
        let later: Vec<_> = later.iter().filter(|other| other.form == site.form).collect();
        let place = later.iter().filter(|other| other.opcode == site.opcode).count();
        let mut new = self.sites.iter().rev().filter(|other| other.side == Side::New);
        let found =
            if later.is_empty() { new.next() } else { new.filter(|other| other.opcode == site.opcode).nth(place) };
        let widths = |site: &Site| site.choices.iter().map(|choice| choice.width()).collect::<Vec<_>>();
        found.filter(|other| widths(other) == widths(site))
    }

    /// The new results first, then the leaves and the new code's choices.
    pub(super) fn ingredients(&self, results: &[Value<'g>]) -> Vec<Bits<'g>> {
        let leaves = self.leaves.iter().flatten().filter(|leaf| leaf.is_undef.0.as_constant() != Some(1));
        let choices = self.sites.iter().filter(|site| site.side == Side::New).flat_map(|site| &site.choices);
        results.iter().chain(leaves.map(|leaf| &leaf.value)).map(|value| value.bits).chain(choices.copied()).collect()
    }
}
