//! The include file of an instruction selector.

use super::executor::Locals;
use super::{Executor, File};

const LOCALS: Locals = Locals {
    instruction: "  [[maybe_unused]] const MachineFunction &MF = *MI.getParent()->getParent();
  [[maybe_unused]] const MachineRegisterInfo &MRI = MF.getRegInfo();
  [[maybe_unused]] const auto &Operands = State.RecordedOperands;
",
    operand: "  [[maybe_unused]] const auto &Operands = State.RecordedOperands;
  [[maybe_unused]] Register Reg = MO.getReg();
",
};

pub fn selector_file(executor: &Executor) -> Vec<u8> {
    let class = executor.class;
    let own = format!(
        "
bool {class}::testSimplePredicate(unsigned) const {{
  llvm_unreachable(\"a selector's table has no simple predicates\");
}}

bool {class}::runCustomAction(unsigned, const MatcherState &, NewMIVector &) const {{
  llvm_unreachable(\"a selector's table has no custom actions\");
}}

bool {class}::selectImpl(MachineInstr &I, CodeGenCoverage &CoverageInfo) const {{
  MachineIRBuilder B(I);
  State.MIs.assign(1, &I);
  return executeMatchTable(*this, State, ExecInfo, B, getMatchTable(), TII, MF->getRegInfo(), TRI, RBI,
                           getAvailableFeatures(), &CoverageInfo);
}}
"
    );
    let mut file = File::new(&format!("The GlobalISel instruction selector of the {} target", executor.target));
    file.section("GET_GLOBALISEL_PREDICATE_BITSET", |file| file.add(executor.bitset_type()));
    file.section("GET_GLOBALISEL_PREDICATES_DECL", |file| file.add(executor.feature_members()));
    file.section("GET_GLOBALISEL_PREDICATES_INIT", |file| file.add(executor.feature_initializers()));
    file.section("GET_GLOBALISEL_TEMPORARIES_DECL", |file| file.add(executor.state_members()));
    file.section("GET_GLOBALISEL_TEMPORARIES_INIT", |file| file.add(executor.state_initializers()));
    file.section("GET_GLOBALISEL_IMPL", |file| executor.definitions(&LOCALS, &own, file));
    file.0
}
