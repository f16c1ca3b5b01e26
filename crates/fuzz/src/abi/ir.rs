//! Calls with random IR signatures. The callee may hand on to a function on the caller's side, by a tail call.

use fastrand::Rng;

use super::Crossing;
use super::buffers::Buffers;
use super::ir_body::{Body, Value, output};
use super::ir_types::{Passing, Shape, extension, long_double};
use crate::generate::body::list;
use crate::generate::types::{DOUBLE, Lane, Type, pick};
use crate::target::{Request, Target};

const PRELUDE: &str = "declare void @abi_scramble()\ndeclare void @abi_record(ptr, ptr, i64, i64)\n\
    declare void @llvm.va_start.p0(ptr)\ndeclare void @abi_next_word(ptr, ptr)\n\
    declare void @abi_next_double(ptr, ptr)\ndeclare void @abi_next_long_double(ptr, ptr)\n\
    declare void @abi_next_vector(ptr, ptr)\n\
    @abi_input = external hidden global i8\n@abi_output = external hidden global i8\n";
const FUNCTION_ATTRIBUTES: [&str; 6] = [
    "\"frame-pointer\"=\"all\"",
    "noredzone",
    "sspstrong",
    "noimplicitfloat",
    "\"probe-stack\"=\"inline-asm\"",
    "alignstack(32)",
];

const WORD: Type = Type::int(64);
const REAL: Type = Type { lane: Lane::Float(DOUBLE), lanes: None };
const VECTOR: Type = Type { lanes: Some(2), ..REAL };

#[derive(Clone)]
struct Signature {
    convention: String,
    /// With its attributes.
    result: Option<(Shape, &'static str)>,
    parameters: Vec<Passing>,
    /// For a variadic function, the types of the other arguments, each with the name of its reader.
    unnamed: Option<Vec<(Type, &'static str)>>,
}

fn random_convention(rng: &mut Rng, target: &Target) -> String {
    let special: Vec<_> = target.conventions.iter().chain(&target.preserving_conventions).map(String::as_str).collect();
    if rng.u32(..3) == 0 { pick(rng, &special) } else { pick(rng, &["ccc", "ccc", "ccc", "fastcc"]) }.into()
}

impl Signature {
    fn random(rng: &mut Rng, target: &Target) -> Signature {
        let convention = random_convention(rng, target);
        let shape = (rng.u32(..5) > 0).then(|| Shape::random(rng, target));
        let result = shape.map(|shape| (shape.clone(), extension(rng, &shape)));
        // Plain values use up registers, so that the others meet every boundary.
        let fillers =
            [WORD, REAL].map(|ty| vec![Passing::Direct(Shape::Leaf(ty), ""); pick(rng, &[0, 0, 0, 1, 3, 5, 7, 9])]);
        let mut parameters = fillers.concat();
        parameters.extend((0..rng.usize(..5)).map(|_| Passing::random(rng, target)));
        if rng.u32(..10) == 0 {
            parameters.push(Passing::Direct(Shape::Leaf(Type::PTR), "nest"));
        }
        if rng.bool() {
            rng.shuffle(&mut parameters);
        }
        if result.is_none() && rng.bool() {
            let attributes = pick(rng, &["sret(i64)", "sret(i64)", "inreg sret(i64)"]);
            parameters.insert(rng.usize(..=parameters.len().min(1)), Passing::Result(attributes));
        }
        let readable = [(WORD, "word"), (REAL, "double"), (long_double(target), "long_double"), (VECTOR, "vector")];
        let has_list =
            !matches!(&*convention, "fastcc" | "coldcc") && !target.positional_conventions.contains(&convention);
        let is_variadic = has_list && rng.u32(..5) == 0;
        let unnamed = is_variadic.then(|| (0..rng.usize(..12)).map(|_| pick(rng, &readable)).collect());
        Signature { convention, result, parameters, unnamed }
    }

    /// One that a function of this signature may call last of all, with no more arguments than it has.
    fn sibling(&self, rng: &mut Rng, target: &Target) -> Signature {
        let mut sibling = self.clone();
        if rng.u32(..3) == 0 && self.unnamed.is_none() {
            sibling.convention = random_convention(rng, target);
        }
        let start =
            self.parameters.iter().position(|passing| matches!(passing, Passing::Result(_))).map_or(0, |at| at + 1);
        if rng.bool() {
            rng.shuffle(&mut sibling.parameters[start..]);
            sibling.parameters.truncate(rng.usize(start..=self.parameters.len()));
        }
        if start == 0 && self.result.is_none() && rng.bool() {
            sibling.result = Some((Shape::random(rng, target), ""));
        }
        sibling
    }

    /// The convention and the result.
    fn head(&self) -> String {
        let result = self.result.as_ref().map_or("void".into(), |(shape, attributes)| format!("{attributes} {shape}"));
        format!("{} {result}", self.convention)
    }

    /// The list of parameters, each as `spell` has it.
    fn list(&self, spell: impl Fn((usize, &Passing)) -> String) -> String {
        list(self.parameters.iter().enumerate().map(spell).chain(self.unnamed.as_ref().map(|_| "...".into())))
    }

    fn prototype(&self, name: &str) -> String {
        format!("{} @{name}({})", self.head(), self.list(|(index, passing)| format!("{passing} %p{index}")))
    }

    /// The named parameters, and then the others.
    fn passings(&self) -> impl Iterator<Item = Passing> {
        let unnamed = self.unnamed.iter().flatten().map(|&(ty, _)| Passing::Direct(Shape::Leaf(ty), ""));
        self.parameters.iter().cloned().chain(unnamed)
    }
}

impl Body<'_> {
    /// Gives the register of the result, if there is one.
    fn call(&mut self, marker: &str, name: &str, signature: &Signature, arguments: &[Value]) -> String {
        let mut callee = format!("@{name}");
        if self.rng.u32(..4) == 0 {
            callee = self.register(format_args!("load volatile ptr, ptr @{name}.address"));
        }
        let types = signature.list(|(_, passing)| match passing {
            Passing::Direct(shape, _) => shape.to_string(),
            _ => "ptr".into(),
        });
        let arguments =
            signature.passings().zip(arguments).map(|(passing, value)| format!("{passing} {}", value.operand));
        let call = format!("{marker} call {} ({types}) {callee}({})", signature.head(), list(arguments));
        if signature.result.is_some() {
            return self.register(call);
        }
        self.line(call);
        String::new()
    }

    /// Stores every argument, and gives the named ones.
    fn enter(&mut self, signature: &Signature, arguments: &[Value]) -> Vec<Value> {
        self.vary_frame();
        if self.rng.u32(..3) == 0 {
            self.line("call void @abi_scramble()");
        }
        let (named, unnamed) = arguments.split_at(signature.parameters.len());
        let named: Vec<_> =
            (0..).zip(named).map(|(at, value)| Value { operand: format!("%p{at}"), ..value.clone() }).collect();
        signature.parameters.iter().zip(&named).for_each(|(passing, value)| self.receive(passing, value));
        if let Some(readers) = &signature.unnamed {
            let cursor = self.register("alloca [4 x i64]");
            self.line(format_args!("call void @llvm.va_start.p0(ptr {cursor})"));
            for ((_, reader), value) in readers.iter().zip(unnamed) {
                let to = output(self.buffers.expect(&value.contents[0]));
                self.line(format_args!("call void @abi_next_{reader}(ptr {cursor}, ptr {to})"));
            }
        }
        named
    }

    fn leave(&mut self, signature: &Signature, operand: &str) {
        match &signature.result {
            Some((shape, _)) => self.line(format_args!("ret {shape} {operand}")),
            None => self.line("ret void"),
        }
    }

    /// Writes a function that calls no further one, and gives its result.
    fn answer(&mut self, signature: &Signature, arguments: &[Value]) -> Option<Value> {
        self.enter(signature, arguments);
        let result = signature.result.as_ref().map(|(shape, _)| self.produce(shape));
        self.leave(signature, result.as_ref().map_or("", |value| &value.operand));
        result
    }

    /// Arguments for `next`, many of which are the function's own.
    fn forwarded(&mut self, own: &Signature, received: &[Value], next: &Signature) -> Vec<Value> {
        let percent = pick(self.rng, &[30, 70, 100]);
        let choose = |(position, passing): (usize, Passing)| {
            let alike: Vec<_> = (0..received.len()).filter(|&at| own.parameters[at] == passing).collect();
            let may_forward =
                !alike.is_empty() && (matches!(passing, Passing::Result(_)) || self.rng.u32(..100) < percent);
            match may_forward {
                true if percent == 100 && alike.contains(&position) => received[position].clone(),
                true => received[pick(self.rng, &alike)].clone(),
                false => self.argument(&passing),
            }
        };
        next.passings().enumerate().map(choose).collect()
    }

    /// Takes the code that has been written, as a function.
    fn define(&mut self, prototype: &str, level: &Request) -> String {
        let attributes: Vec<_> =
            FUNCTION_ATTRIBUTES.into_iter().filter(|_| !self.has_plain_frame && self.rng.u32(..10) == 0).collect();
        let code = std::mem::take(&mut self.code);
        format!("define {prototype} nounwind {} {} {{\n{code}}}\n", attributes.join(" "), level.attributes)
    }
}

fn declaration(signature: &Signature, name: &str) -> String {
    format!("declare {}\n@{name}.address = internal global ptr @{name}\n", signature.prototype(name))
}

pub fn make(target: &Target, level: &Request, seed: u64) -> Crossing {
    let (name, mut rng, mut buffers) = (format!("abi_{seed:08}"), Rng::with_seed(seed), Buffers::default());
    let [callee, last] = ["callee", "last"].map(|role| format!("{name}_{role}"));
    let signature = Signature::random(&mut rng, target);
    let preserves_more = target.preserving_conventions.contains(&signature.convention);
    let mut body = Body { rng: &mut rng, buffers: &mut buffers, code: String::new(), has_plain_frame: false };
    let mut sides = [format!("{PRELUDE}{}", declaration(&signature, &callee)), PRELUDE.into()];

    // Values that live across the call show whether the callee preserves what the caller expects it to.
    body.vary_frame();
    let bystanders = match preserves_more || body.rng.u32(..10) == 0 {
        true => [vec![WORD; 20], vec![pick(body.rng, &[REAL, VECTOR, REAL.with_lanes(4)]); 12]].concat(),
        false => Vec::new(),
    };
    let bystanders: Vec<_> =
        bystanders.into_iter().map(|ty| (Shape::Leaf(ty), body.produce(&Shape::Leaf(ty)))).collect();
    let arguments: Vec<_> = signature.passings().map(|passing| body.argument(&passing)).collect();
    let returned = body.call("", &callee, &signature, &arguments);
    let caller_so_far = std::mem::take(&mut body.code);

    // llc gives up on a variadic tail call in a convention that preserves more.
    let may_hand_on = !preserves_more || signature.unnamed.is_none();
    let result = if may_hand_on && body.rng.u32(..3) == 0 {
        // llc gives up on a required tail call with results or arguments in memory.
        let has_plain_result = signature.result.iter().all(|(shape, _)| shape.bits() <= 128);
        let is_direct = signature.parameters.iter().all(|passing| !matches!(passing, Passing::Memory { .. }))
            && !target.positional_conventions.contains(&signature.convention);
        let is_required =
            has_plain_result && is_direct && !preserves_more && signature.unnamed.is_none() && body.rng.u32(..3) == 0;
        let next = if is_required { signature.clone() } else { signature.sibling(body.rng, target) };
        let received = body.enter(&signature, &arguments);
        let forwarded = body.forwarded(&signature, &received, &next);
        let handed_back = body.call(if is_required { "musttail" } else { "tail" }, &last, &next, &forwarded);
        body.leave(&signature, &handed_back);
        sides[1] += &(declaration(&next, &last) + &body.define(&signature.prototype(&callee), level));
        // With other frames llc fails to preserve some registers, which only a jump to here would show.
        body.has_plain_frame = target.preserving_conventions.contains(&next.convention);
        let result = body.answer(&next, &forwarded);
        sides[0] += &body.define(&next.prototype(&last), level);
        body.has_plain_frame = false;
        result
    } else {
        let result = body.answer(&signature, &arguments);
        sides[1] += &body.define(&signature.prototype(&callee), level);
        result
    };

    body.code = caller_so_far;
    if let Some(((shape, attributes), result)) = signature.result.as_ref().zip(result) {
        body.observe(shape, attributes, &Value { operand: returned, ..result });
    }
    bystanders.iter().for_each(|(shape, value)| body.observe(shape, "", value));
    body.line("ret void");
    sides[0] += &body.define(&format!("void @{name}_caller()"), level);
    Crossing::new(&name, sides, buffers)
}
