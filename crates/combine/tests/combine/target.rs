//! A made-up machine for the tests.

use std::sync::LazyLock;

use gisel_combine::{CombineTarget, Preference, Stage};
use gisel_mir::SimpleType::*;
use gisel_mir::op::*;
use gisel_mir::{Function, Legality, MemAccess, Type};

#[derive(Clone, Copy)]
pub struct TestTarget {
    pub stage: Stage,
    /// It has every preference, and the instructions that only some machines have.
    pub is_rich: bool,
}

impl TestTarget {
    pub const EARLY: TestTarget = TestTarget { stage: Stage::BeforeLegalization, is_rich: true };

    /// Reads the words `late` and `plain` from the start of a function's text.
    pub fn named_in(text: &str) -> (TestTarget, &str) {
        let (late, text) = text.trim().strip_prefix("late ").map_or((false, text), |rest| (true, rest));
        let (is_rich, text) = text.trim().strip_prefix("plain ").map_or((true, text), |rest| (false, rest));
        (TestTarget { stage: if late { Stage::AfterLegalization } else { Stage::BeforeLegalization }, is_rich }, text)
    }

    pub fn legality(&self) -> &'static Legality {
        static TABLES: LazyLock<[Legality; 2]> = LazyLock::new(|| [false, true].map(legality));
        &TABLES[usize::from(self.is_rich)]
    }
}

impl CombineTarget for TestTarget {
    fn prefers(&self, _: &Function, preference: Preference, ty: Type) -> bool {
        self.is_rich && (preference != Preference::SplitShifts || ty.bits() > 64)
    }

    fn is_legal_offset(&self, access: MemAccess, offset: i64) -> bool {
        let size = i64::from(access.bytes().max(1));
        (-256..256).contains(&offset) || offset % size == 0 && (0..4096).contains(&(offset / size))
    }

    fn is_legal_index(&self, _: MemAccess, offset: i64, _: bool) -> bool {
        self.is_rich && (-256..256).contains(&offset)
    }

    fn widest_copy(&self, _: &Function) -> Type {
        V2I64.ty()
    }
}

fn legality(is_rich: bool) -> Legality {
    let (words, narrow, floats) = ([I32, I64], [I8, I16, I32], [F32, F64, V4F32, V2F64]);
    let vectors = [V8I8, V4I16, V2I32, V16I8, V8I16, V4I32, V2I64];
    let all = [&[I1, I8, I16][..], &words, &floats, &vectors].concat();
    let mut legality = Legality::new(&all);
    let arithmetic = [G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR];
    legality.legal(&arithmetic, &words).legal(&arithmetic, &vectors);
    legality.legal(&[G_PTR_ADD, G_UMULH, G_SMULH], &[I64]).legal(&[G_ARGUMENTS, G_RETURN], &all);
    legality.legal(&[G_SDIV, G_UDIV, G_SEXT_INREG, G_BSWAP, G_CTLZ, G_UADDO, G_SADDO, G_USUBO, G_SSUBO], &words);
    legality.legal_pairs(&[G_ROTR], &words, &[I64]);
    legality.legal_pairs(&[G_ZEXT, G_SEXT], &words, &[I1, I8, I16, I32]);
    legality.legal_pairs(&[G_ICMP, G_SELECT], &words, &[I1]).legal(&[G_BRCOND], &[I1]);
    legality.legal(&[G_FADD, G_FSUB, G_FMUL, G_FMA, G_FNEG, G_FABS], &floats);
    legality.legal(&[G_LOAD, G_STORE], &all[1..]).legal_pairs(&[G_SEXTLOAD, G_ZEXTLOAD], &words, &narrow);
    if is_rich {
        legality.legal_pairs(&[G_ROTL, G_FSHR, G_UBFX, G_SBFX], &words, &[I64]);
        legality.legal(&[G_CTLZ_ZERO_UNDEF, G_CTTZ_ZERO_UNDEF], &words);
        legality.legal(&[G_INDEXED_LOAD, G_INDEXED_STORE], &all[1..]);
        legality.legal_pairs(&[G_INDEXED_SEXTLOAD, G_INDEXED_ZEXTLOAD], &words, &narrow);
    }
    legality
}
