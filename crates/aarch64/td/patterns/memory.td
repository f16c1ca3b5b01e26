// Loads and stores. src/select/indexed.rs has those that update their base.

class Sizes<int size> {
  ComplexPattern Address = !cast<ComplexPattern>("address" # !logtwo(!div(size, 8)));
}

multiclass Whole<list<ValueType> types, Instruction loading, Instruction storing> {
  foreach t = types in {
    defvar at = Sizes<t.Size>.Address;
    def : Pat<(t (load at:$p)), (loading at:$p)>;
    def : Pat<(store t:$x, at:$p), (storing $x, at:$p)>;
  }
}

defm : Whole<[i8], LDRB, STRB>;
defm : Whole<[i16], LDRH, STRH>;
defm : Whole<[i32], LDRW, STRW>;
defm : Whole<[i64], LDRX, STRX>;
defm : Whole<[f16], LDRFH, STRFH>;
defm : Whole<[f32], LDRS, STRS>;
defm : Whole<[f64] # ShortVectors, LDRD, STRD>;
defm : Whole<[f128] # LongVectors, LDRQ, STRQ>;

def acquiring_load : LoadFrag<ld, "is_whole_ordered(s, inst)">;
// It need not wait for earlier releases, as a sequentially consistent one must.
def weakly_acquiring_load
    : LoadFrag<ld, "is_whole_ordered(s, inst) && s.func.mem(inst).is_some_and(|at| at.ordering == Ordering::Acquire)">;
def releasing_store : StoreFrag<st, "is_whole_ordered(s, inst)">;

foreach narrow = Sized in {
  defvar letter = ["B", "H", "W", "X"][!logtwo(!div(narrow.Size, 8))];
  defvar at = Sizes<narrow.Size>.Address;

  let Predicates = [HasRCPC], AddedComplexity = 1 in
    def : Pat<(narrow (weakly_acquiring_load i64:$p)), (!cast<Instruction>("LDAPR" # letter) $p)>;
  def : Pat<(narrow (acquiring_load i64:$p)), (!cast<Instruction>("LDAR" # letter) $p)>;
  def : Pat<(releasing_store narrow:$x, i64:$p), (!cast<Instruction>("STLR" # letter) $x, $p)>;

  foreach t = !filter(t, Sized, !gt(t.Size, narrow.Size)) in {
    defvar zeroing = !cast<Instruction>("LDR" # letter);
    defvar signing = !cast<Instruction>("LDRS" # letter # !if(!eq(narrow, i32), "", Holding<t>.W.Name));
    def : Pat<(t (!cast<PatFrag>("extload" # narrow) at:$p)), (zeroing at:$p)>;
    def : Pat<(t (!cast<PatFrag>("zextload" # narrow) at:$p)), (zeroing at:$p)>;
    def : Pat<(t (!cast<PatFrag>("sextload" # narrow) at:$p)), (signing at:$p)>;
    def : Pat<(t (zext (narrow (load at:$p)))), (zeroing at:$p)>;
    def : Pat<(t (sext (narrow (load at:$p)))), (signing at:$p)>;
    def : Pat<(!cast<PatFrag>("truncstore" # narrow) t:$x, at:$p), (!cast<Instruction>("STR" # letter) $x, at:$p)>;
  }
}

// Only pairs can pass the caches by, so a value is stored as its halves.
def streaming_store : StoreFrag<st, "s.is_streaming_access(inst)">;

let AddedComplexity = 100 in {
  def : Pat<(streaming_store i64:$x, i64:$p), (STNPW $x, (i64 (EXTRX $x, $x, 32)), $p, 0)>;
  foreach t = ShortVectors in def : Pat<(streaming_store t:$x, i64:$p), (STNPS $x, (f32 (DUPl_S $x, 1)), $p, 0)>;
  foreach t = LongVectors in def : Pat<(streaming_store t:$x, i64:$p), (STNPD $x, (f64 (DUPl_D $x, 1)), $p, 0)>;
}
