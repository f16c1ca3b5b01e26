// The types of patterns. Each is the `gisel_mir::SimpleType` of the same name, and a pointer is an `i64`.

class ValueType<int size> {
  int Size = size;
  bit isInteger = 0;
  bit isFP = 0;
  bit isVector = 0;
  int nElem = 1;
  ValueType ElementType = ?;
}

class VTVec<int lanes, ValueType element> : ValueType<!mul(lanes, element.Size)> {
  let isInteger = element.isInteger;
  let isFP = element.isFP;
  let isVector = 1;
  let nElem = lanes;
  let ElementType = element;
}

// The type of what is no value, such as a block or a predicate.
def OtherVT : ValueType<0>;
def iPTR : ValueType<0>;

foreach width = [1, 8, 16, 32, 64, 128] in
  def i#width : ValueType<width> { let isInteger = 1; }
foreach width = [16, 32, 64, 80, 128] in
  def f#width : ValueType<width> { let isFP = 1; }
def bf16 : ValueType<16> { let isFP = 1; }
// What a mask register holds.
def m64 : ValueType<64>;

foreach size = [64, 128, 256, 512] in
  foreach element = [i8, i16, i32, i64, f16, f32, f64] in
    if !and(!gt(size, element.Size), !or(!lt(size, 512), !ne(element, f16))) then
      def "v"#!div(size, element.Size)#element : VTVec<!div(size, element.Size), element>;
