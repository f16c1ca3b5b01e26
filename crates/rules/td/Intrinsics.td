// An intrinsic that a target lowers, at one list of types. A call that fits no record exactly is refused.
//
// `name` lacks the target's prefix and the suffixes that spell types. `signature` lists the results, `=`, and the
// arguments, as in "v8i8 = v8i16 i32:1-8". An argument that must be a constant has its values after a colon, as
// numbers and ranges with commas between them. `action` is Rust: a value of the target's `Action`.
class LoweredIntrinsic<string name, string signature, string action> {
  string Name = name;
  string Signature = signature;
  string Action = action;
}
