//! The include file of a combiner, with the command-line options that switch its rules on and off.

use super::executor::Locals;
use super::{Executor, File, enumeration, lines};

pub struct CombinerParts<'c> {
    /// The name of the `GICombiner`.
    pub name: &'c str,
    /// The member function that tries every rule.
    pub method: &'c str,
    /// The rules' names, by their numbers.
    pub rules: Vec<&'c str>,
    /// The C++ of the rules that match and apply in code.
    pub actions: Vec<String>,
}

const DEPENDENCIES: &str = "#include \"llvm/ADT/SparseBitVector.h\"
namespace llvm {
extern cl::OptionCategory GICombinerOptionCategory;
}
";

pub fn combiner_file(executor: &Executor, combiner: &CombinerParts) -> Vec<u8> {
    let mut file = File::new(&format!("The match table of {}", executor.class));
    file.section("GET_GICOMBINER_DEPS", |file| file.add(DEPENDENCIES));
    file.section("GET_GICOMBINER_TYPES", |file| {
        file.add(rule_config(executor.class, combiner) + &executor.bitset_type())
    });
    file.section("GET_GICOMBINER_CLASS_MEMBERS", |file| {
        file.add(executor.feature_members() + &executor.state_members())
    });
    file.section("GET_GICOMBINER_CONSTRUCTOR_INITS", |file| {
        file.add(executor.feature_initializers());
        file.add(executor.state_initializers());
    });
    let locals = Locals { instruction: "", operand: "" };
    file.section("GET_GICOMBINER_IMPL", |file| executor.definitions(&locals, &members(executor.class, combiner), file));
    file.0
}

fn members(class: &str, combiner: &CombinerParts) -> String {
    let enabled = (0..combiner.rules.len()).map(|rule| format!("GICXXPred_Simple_IsRule{rule}Enabled"));
    let enabled = enumeration("GICXXPred_Invalid", enabled);
    let label = |number| format!("GICXXCustomAction_GICombiner{number}");
    let numbers = enumeration("GICXXCustomAction_Invalid", (0..combiner.actions.len()).map(label));
    let cases = lines(combiner.actions.iter().enumerate(), |(number, code)| {
        format!("  case {}: {{\n    {code}\n    return true;\n  }}", label(number))
    });
    let method = combiner.method;
    format!(
        "
{enabled}bool {class}::testSimplePredicate(unsigned Predicate) const {{
  return RuleConfig.isRuleEnabled(Predicate - (GICXXPred_Invalid + 1));
}}

{numbers}bool {class}::runCustomAction(unsigned ApplyID, const MatcherState &State, NewMIVector &OutMIs) const {{
  Helper.getBuilder().setInstrAndDebugLoc(*State.MIs[0]);
  switch (ApplyID) {{
{cases}  case GICXXCustomAction_Invalid:
    break;
  }}
  llvm_unreachable(\"no such action\");
}}

bool {class}::{method}(MachineInstr &I) const {{
  const TargetSubtargetInfo &ST = MF.getSubtarget();
  B.setInstrAndDebugLoc(I);
  State.MIs.assign(1, &I);
  return executeMatchTable(*this, State, ExecInfo, B, getMatchTable(), *ST.getInstrInfo(), MRI,
                           *MRI.getTargetRegisterInfo(), *ST.getRegBankInfo(), getAvailableFeatures(), nullptr);
}}
"
    )
}

/// Rules are named by number, by name, as a range `first-last`, or all as `*`.
fn rule_config(class: &str, CombinerParts { name, rules, .. }: &CombinerParts) -> String {
    let (option, count) = (name.to_lowercase(), rules.len());
    let names = lines(rules, |rule| format!("      {rule:?},"));
    format!(
        "struct {class}RuleConfig {{
  SparseBitVector<> DisabledRules;

  bool isRuleEnabled(unsigned RuleID) const {{ return !DisabledRules.test(RuleID); }}
  bool setRuleEnabled(StringRef Rules) {{ return setRules(Rules, true); }}
  bool setRuleDisabled(StringRef Rules) {{ return setRules(Rules, false); }}
  bool parseCommandLineOption();

private:
  static std::optional<uint64_t> findRule(StringRef Rule) {{
    static const char *const Names[] = {{
{names}      nullptr}};
    uint64_t Number;
    if (!Rule.getAsInteger(0, Number))
      return Number;
    for (Number = 0; Names[Number]; ++Number)
      if (Rule == Names[Number])
        return Number;
    return std::nullopt;
  }}

  bool setRules(StringRef Rules, bool Enabled) {{
    uint64_t Begin = 0, End = {count};
    if (Rules != \"*\") {{
      auto [From, To] = Rules.split('-');
      std::optional<uint64_t> First = findRule(From), Last = findRule(To.empty() ? From : To);
      if (!First || !Last || *First > *Last)
        return false;
      Begin = *First;
      End = std::min(End, *Last + 1);
    }}
    for (uint64_t Rule = Begin; Rule < End; ++Rule)
      Enabled ? DisabledRules.reset(Rule) : DisabledRules.set(Rule);
    return true;
  }}
}};

// The changes that the command line asks for, in order. One that starts with '!' enables.
static std::vector<std::string> {name}Option;
static cl::list<std::string> {name}DisableOption(
    \"{option}-disable-rule\", cl::desc(\"Turn off these rules of {name}\"),
    cl::CommaSeparated, cl::Hidden, cl::cat(GICombinerOptionCategory),
    cl::callback([](const std::string &Rules) {{ {name}Option.push_back(Rules); }}));
static cl::list<std::string> {name}OnlyEnableOption(
    \"{option}-only-enable-rule\", cl::desc(\"Turn off all but these rules of {name}\"),
    cl::Hidden, cl::cat(GICombinerOptionCategory),
    cl::callback([](const std::string &List) {{
      SmallVector<StringRef> Kept;
      StringRef(List).split(Kept, ',');
      {name}Option.push_back(\"*\");
      for (StringRef Rules : Kept)
        {name}Option.push_back(\"!\" + Rules.str());
    }}));

bool {class}RuleConfig::parseCommandLineOption() {{
  for (StringRef Change : {name}Option) {{
    bool Enabled = Change.consume_front(\"!\");
    if (!setRules(Change, Enabled))
      return false;
  }}
  return true;
}}

"
    )
}
