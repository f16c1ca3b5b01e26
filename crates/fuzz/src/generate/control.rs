//! Branches, switches and loops, and the phis that join them.

use std::collections::BTreeSet;

use super::body::{Body, Value, list};
use super::constants::int;
use super::types::Type;

impl Body<'_, '_> {
    pub fn control(&mut self, ty: Type) {
        let types: Vec<Type> = [ty].into_iter().chain((0..self.below(4)).map(|_| self.palette_type())).collect();
        match self.below(11) {
            0..4 => self.branch(&types),
            4..6 => self.switch(&types),
            6 => self.branch_with_twins(),
            _ => self.repeat(&types),
        }
    }

    fn operands_of(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.operand(ty)).collect()
    }

    /// A few steps, and then values of `types`.
    fn stretch(&mut self, types: &[Type]) -> Vec<Value> {
        self.scope(|body| {
            let count = body.below(4);
            body.steps(count);
            body.operands_of(types)
        })
    }

    /// Writes the blocks of `arms`, and joins them and the `incoming` edges at `end`.
    fn join(&mut self, types: &[Type], arms: &[String], end: &str, mut incoming: Vec<(Vec<Value>, String)>) {
        for arm in arms {
            self.start_block(arm);
            incoming.push((self.stretch(types), self.block.clone()));
            self.line(format_args!("br label %{end}"));
        }
        self.start_block(end);
        for (index, &ty) in types.iter().enumerate() {
            let edges = list(incoming.iter().map(|(values, from)| format!("[ {}, %{from} ]", values[index].name)));
            let phi = self.inst(ty, format_args!("phi {ty} {edges}"));
            self.offer(phi);
        }
    }

    fn branch(&mut self, types: &[Type]) {
        let mut condition = self.condition(Type::int(1));
        if self.chance(30) {
            let (opcode, other) = (self.pick(&["and", "or", "xor"]), self.condition(Type::int(1)));
            condition = self.binary(opcode, &condition, &other);
        }
        let [taken, otherwise, end] = ["then", "else", "end"].map(|prefix| self.new_name(prefix));
        if self.chance(50) {
            self.line(format_args!("br {condition}, label %{taken}, label %{otherwise}"));
            return self.join(types, &[taken, otherwise], &end, Vec::new());
        }
        let skipping = (self.operands_of(types), self.block.clone());
        self.line(format_args!("br {condition}, label %{taken}, label %{end}"));
        self.join(types, &[taken], &end, vec![skipping]);
    }

    /// Two phis that are a constant apart on both edges, or seem to be if only 64 bits of the sums are looked at.
    fn branch_with_twins(&mut self) {
        let (ty, condition) = (Type::int(self.pick(&[8, 32, 64, 64, 128])), self.condition(Type::int(1)));
        let numbers = [0, 1, -1, 4, 127, i64::MAX, i64::MIN, i64::from(i32::MAX)];
        let distance = self.pick(&numbers[1..]);
        let [taken, otherwise, end] = ["then", "else", "end"].map(|prefix| self.new_name(prefix));
        self.line(format_args!("br {condition}, label %{taken}, label %{otherwise}"));
        let [if_taken, if_not] = [taken, otherwise].map(|arm| {
            self.start_block(&arm);
            let offset = self.pick(&numbers);
            let twins = self.scope(|body| {
                let root = body.variable(ty);
                [offset, offset.wrapping_add(distance)].map(|amount| body.binary("add", &root, &int(ty, amount.into())))
            });
            let from = self.block.clone();
            self.line(format_args!("br label %{end}"));
            twins.map(|twin| format!("[ {}, %{from} ]", twin.name))
        });
        self.start_block(&end);
        for edges in if_taken.iter().zip(&if_not) {
            let phi = self.inst(ty, format_args!("phi {ty} {}, {}", edges.0, edges.1));
            self.offer(phi);
        }
    }

    /// The value is narrowed to near the cases, so that the inputs reach them.
    fn switch(&mut self, types: &[Type]) {
        let (ty, span) = (Type::int(self.pick(&[7, 8, 16, 32, 32, 33, 64, 64, 128])), self.pick(&[4, 16, 64, 128]));
        let (first, stride) =
            (self.pick(&[0, 0, 0, 3, -5, 1 << (ty.width() - 1).min(63), -1 << 31]), self.pick(&[1, 1, 1, 3, 1001]));
        let mut value = self.variable(ty);
        for (opcode, number) in [("and", span - 1), ("mul", stride), ("add", first - stride)] {
            value = self.binary(opcode, &value, &int(ty, number));
        }
        let arms: Vec<_> = (0..2 + self.below(4)).map(|_| self.new_name("case")).collect();
        let (mut seen, mut cases, density, mut arm) = (BTreeSet::new(), String::new(), self.pick(&[15, 50, 95]), 0);
        for step in 0..span.min(70) {
            let number = int(ty, first + step * stride);
            arm = if self.chance(30) { arm } else { self.rng().usize(..arms.len()) };
            if self.chance(density) && seen.insert(number.name.clone()) {
                cases += &format!(" {number}, label %{}", arms[arm]);
            }
        }
        self.line(format_args!("switch {value}, label %{} [{cases} ]", arms[0]));
        let end = self.new_name("end");
        self.join(types, &arms, &end, Vec::new());
    }

    /// A loop of a few rounds. Its phis may take each other's values, and are read after it.
    fn repeat(&mut self, types: &[Type]) {
        let counter = Type::int(self.pick(&[8, 32, 32, 64, 64]));
        let rounds = self.operand(counter);
        let (rounds, start, before) = (self.limited(&rounds, 8), self.operands_of(types), self.block.clone());
        let [header, latch, exit] = ["loop", "latch", "exit"].map(|prefix| self.new_name(prefix));
        self.line(format_args!("br label %{header}"));
        self.start_block(&header);
        let mut phi = |start: &Value| {
            let next = self.new_name("%next");
            let edges = format!("[ {}, %{before} ], [ {next}, %{latch} ]", start.name);
            let current = self.inst(start.ty, format_args!("phi {} {edges}", start.ty));
            self.offer(current.clone());
            (current, Value { ty: start.ty, name: next })
        };
        let (index, next_index) = phi(&int(counter, 0));
        let next: Vec<_> = start.iter().map(|start| phi(start).1).collect();
        if self.chance(50) {
            self.strided(&index);
        }
        let values = self.stretch(types);
        self.line(format_args!("br label %{latch}"));
        self.start_block(&latch);
        for (next, value) in next.into_iter().zip(values) {
            self.line(format_args!("{} = bitcast {value} to {}", next.name, next.ty));
            self.offer(next);
        }
        self.line(format_args!("{} = add nuw nsw {index}, 1", next_index.name));
        let (test, tested) = self.pick(&[("icmp ult", &next_index), ("icmp sle", &next_index), ("icmp ne", &index)]);
        let again = self.compare(test, tested, &rounds);
        self.line(format_args!("br {again}, label %{header}, label %{exit}"));
        self.start_block(&exit);
    }
}
