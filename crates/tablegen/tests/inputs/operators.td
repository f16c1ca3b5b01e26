// Every bang operator, once on arguments that wait in a class and once folded in a def.
def pack; def swap;
class Fruit<int grams> { int Grams = grams; }
class Citrus<int grams> : Fruit<grams>;
def apple : Fruit<150>;
def lime10 : Citrus<60>;
def lime9 : Citrus<55>;

class Numbers<int a, bits<4> b> {
  list<int> Arithmetic = [!add(a, b, 1), !sub(a, b), !mul(a, b, 2), !div(a, -2), !logtwo(b)];
  list<int> Bitwise = [!and(a, b), !or(a, b, 64), !xor(a, b), !not(a), !shl(a, 40), !sra(a, 1), !srl(a, 1)];
  list<bit> Order = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, a), !gt(a, b), !ge(a, b)];
  int Guarded = !and(!ne(b, 5), !div(100, !sub(b, 5)));
  string Sign = !cond(!lt(a, 0): "negative", !eq(a, 0): "zero", true: "positive");
  bits<6> Mixed = {b{0-1}, 0b10, !if(a, 1, 0), ?};
  bits<8> Narrow = a;
  int Extremes = !add(0x7fffffffffffffff, -9223372036854775808, +3);
}
def Positive : Numbers<21, 0b0110>;
def Negative : Numbers<-7, 5>;

class Strings<string s, list<int> ns> {
  string Joined = !strconcat(s, "-", !toupper(s), "\t\"\\") # !size(s) # "x" "y";
  code Code = !tolower(s) # [{ a[i] }];
  string Parts = !substr(s, 1, 3) # !substr(s, 4) # !subst("an", "<>", s);
  list<int> Found = [!find(s, "an"), !find(s, "an", 2), !find(s, "z"), !empty(s), !match(s, "^B[an]+$")];
  string Row = !interleave(ns, ", ") # !interleave([s, s], "/") # !repr(ns) # !cast<string>(!head(ns));
  bit Before = !lt(s, "Cherry");
}
def Banana : Strings<"Banana", [3, 1, 4]>;

class Lists<list<int> xs, int n> {
  list<int> Grown = !listconcat(xs, !tail(xs), !listsplat(n, n)) # [7,];
  list<int> Picked = xs[n, 0...1, [3, 2], 3-1] # [xs[n]] # xs[0,];
  list<int> Without = !listremove(xs, [20, 99]);
  list<int> Flat = !listflatten([xs, []<int>, [n]]);
  list<list<int>> Ranges = [!range(n), !range(1, n), !range(10, n, -3), !range(xs), !range(n, 0)];
  list<list<int>> Table = !foreach(x, !filter(y, xs, !gt(y, 10)), !foreach(y, [1, n], !mul(x, y)));
  int Sum = !foldl(n, xs, total, x, !add(total, x));
  list<bits<2>> Converted = [1, n];
  list<string> Nothing = []<string>;
}
def Tens : Lists<[10, 20, 30, 40], 2>;

class Dags<dag d, string key> {
  dag Joined = !con(d, (? 9:$z), !dag(pack, [1, 2], ["p", ?]), !dag(pack, ?, ["q"]));
  dag Changed = !setdagname(!setdagarg(!setdagop(d, swap), key, "new"), 0, "first");
  dag Renamed = !setdagopname(d, key);
  dag Mapped = !foreach(part, (pack apple, (pack:$inner apple:$a)), !subst(apple, lime9, part));
  dag Rebuilt = (!getdagop(d) !getdagarg<int>(d, key), !getdagarg<string>(d, 1), $bare);
  list<string> Names = [!getdagname(d, 1), !getdagopname(d)];
  int Size = !size(d);
}
def Crate : Dags<(pack:$box apple, 12:$count), "count">;

class Lookups<string name, Fruit fruit> {
  Fruit Named = !cast<Fruit>(name);
  int Grams = !add(Named.Grams, fruit.Grams, Fruit<!size(name)>.Grams);
  list<int> Tests = [!isa<Citrus>(fruit), !exists<Citrus>(name), !exists<Fruit>("pear"), !initialized(fruit)];
  list<Fruit> Limes = !instances<Fruit>("^lime[0-9]+");
  list<Citrus> All = !instances<Citrus>();
  string Shown = !repr(fruit) # fruit;
}
def Basket : Lookups<"apple", lime9>;
