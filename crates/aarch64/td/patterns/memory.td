// Loads and stores.

class Sizes<int size> {
  ComplexPattern Address = !cast<ComplexPattern>("address" # !logtwo(!div(size, 8)));
}

// The same with a base that is updated before or after the access.
def step : ImmWhere<i64, "between(imm, -256, 255)">;
class Updating<Instruction plain, int is_before> {
  Instruction I = !cast<Instruction>(!cast<string>(plain) # !if(is_before, "pre", "post"));
}

multiclass Loading<ValueType type, int size, SDNode plain, Instruction loading> {
  defvar sized = "size == " # size # " && ordering <= MONOTONIC";
  defvar at = Sizes<size>.Address;
  def : Pat<(type (LoadWhere<sized, plain> at:$p)), (loading at:$p)>;
  defvar indexed = !cond(!eq(plain, ld): G_INDEXED_LOAD, !eq(plain, zextld): G_INDEXED_ZEXTLOAD,
                         true: G_INDEXED_SEXTLOAD);
  foreach is_before = [0, 1] in
    def : Pat<([type, i64] (IndexedLoadWhere<sized, indexed> i64:$p, step:$k, is_before)),
              (Updating<loading, is_before>.I $p, (as_imm $k))>;
}

multiclass Storing<ValueType type, int size, Instruction storing> {
  defvar sized = "size == " # size # " && ordering <= MONOTONIC";
  defvar at = Sizes<size>.Address;
  def : Pat<(StoreWhere<sized> type:$x, at:$p), (storing $x, at:$p)>;
  foreach is_before = [0, 1] in
    def : Pat<(i64 (IndexedStoreWhere<sized> type:$x, i64:$p, step:$k, is_before)),
              (Updating<storing, is_before>.I $x, $p, (as_imm $k))>;
}

multiclass Whole<list<ValueType> types, Instruction loading, Instruction storing> {
  foreach t = types in defm : Loading<t, t.Size, ld, loading>, Storing<t, t.Size, storing>;
}

defm : Whole<[i8], LDRB, STRB>;
defm : Whole<[i16], LDRH, STRH>;
defm : Whole<[i32], LDRW, STRW>;
defm : Whole<[i64], LDRX, STRX>;
defm : Whole<[f16], LDRFH, STRFH>;
defm : Whole<[f32], LDRS, STRS>;
defm : Whole<[f64] # ShortVectors, LDRD, STRD>;
defm : Whole<[f128] # LongVectors, LDRQ, STRQ>;

// It need not wait for earlier releases, as a sequentially consistent one must.
def weakly_acquiring_load : LoadWhere<"size == value_size && ordering == ACQUIRE">;

foreach narrow = Sized in {
  defvar letter = ["B", "H", "W", "X"][!logtwo(!div(narrow.Size, 8))];
  defvar at = Sizes<narrow.Size>.Address;

  let Predicates = [HasRCPC], AddedComplexity = 1 in
    def : Pat<(narrow (weakly_acquiring_load i64:$p)), (!cast<Instruction>("LDAPR" # letter) $p)>;
  def : Pat<(narrow (ordered_load i64:$p)), (!cast<Instruction>("LDAR" # letter) $p)>;
  def : Pat<(ordered_store narrow:$x, i64:$p), (!cast<Instruction>("STLR" # letter) $x, $p)>;

  foreach t = !filter(t, Sized, !gt(t.Size, narrow.Size)) in {
    defvar zeroing = !cast<Instruction>("LDR" # letter);
    defvar signing = !cast<Instruction>("LDRS" # letter # !if(!eq(narrow, i32), "", Holding<t>.W.Name));
    defm : Loading<t, narrow.Size, ld, zeroing>;
    defm : Loading<t, narrow.Size, zextld, zeroing>;
    defm : Loading<t, narrow.Size, sextld, signing>;
    def : Pat<(t (zext (narrow (load at:$p)))), (zeroing at:$p)>;
    def : Pat<(t (sext (narrow (load at:$p)))), (signing at:$p)>;
    defm : Storing<t, narrow.Size, !cast<Instruction>("STR" # letter)>;
  }
}

// Only pairs can pass the caches by, so a value is stored as its halves.
def streaming_store : StoreWhere<"is_streaming && size == value_size && ordering == NOT_ATOMIC">;

let AddedComplexity = 100 in {
  def : Pat<(streaming_store i64:$x, i64:$p), (STNPW $x, (i64 (EXTRX $x, $x, 32)), $p, 0)>;
  foreach t = ShortVectors in def : Pat<(streaming_store t:$x, i64:$p), (STNPS $x, (f32 (DUPl_S $x, 1)), $p, 0)>;
  foreach t = LongVectors in def : Pat<(streaming_store t:$x, i64:$p), (STNPD $x, (f64 (DUPl_D $x, 1)), $p, 0)>;
}
