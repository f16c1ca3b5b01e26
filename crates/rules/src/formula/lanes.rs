//! The functions that repeat their last argument for each lane.

use super::Problem;
use super::builtins::size;
use super::lower::{Lowering, Value};
use super::syntax::Expr;

impl Lowering<'_> {
    pub(super) fn over_lanes(&mut self, name: &str, arguments: &[Expr]) -> Result<Option<Value>, Problem> {
        let value = match (name, arguments) {
            ("lanes", [count, body]) => {
                let count = size(self.evaluate(count)?, 1)?;
                self.repeat(count, &[], 0, body)
            }
            ("each", [width, vectors @ .., body]) if !vectors.is_empty() => {
                let width = size(self.evaluate(width)?, 1)?;
                let mut named = Vec::new();
                for vector in vectors {
                    let Expr::Name(name) = vector else { return Err("each: expected the name of a vector".into()) };
                    named.push((name.as_str(), self.evaluate(vector)?));
                }
                let count = self.lane_count(named[0].1, width)?;
                self.repeat(count, &named, width, body)
            }
            ("reduce", [width, vector, body]) => {
                let (width, vector) = (size(self.evaluate(width)?, 1)?, self.evaluate(vector)?);
                let count = self.lane_count(vector, width)?;
                self.reduce(vector, width, 0..count, body)
            }
            _ => return Ok(None),
        };
        value.map(Some).map_err(|problem| format!("{name}: {problem}"))
    }

    fn lane_count(&self, vector: Value, width: u32) -> Result<u32, Problem> {
        let whole = self.own_width(vector).filter(|whole| whole.is_multiple_of(width));
        whole.map(|whole| whole / width).ok_or_else(|| format!("the value is not made of lanes of {width} bits"))
    }

    fn with_names(&mut self, names: &[(&str, Value)], body: &Expr) -> Result<Value, Problem> {
        let outer = self.scope.len();
        names.iter().for_each(|&(name, value)| self.bind(name, value));
        let value = self.evaluate(body);
        self.scope.truncate(outer);
        value
    }

    /// Joins the values of `body`, in which `i` counts the lanes and the name of each vector stands for its lane.
    fn repeat(&mut self, count: u32, vectors: &[(&str, Value)], width: u32, body: &Expr) -> Result<Value, Problem> {
        let mut lanes = Vec::new();
        for index in 0..count {
            let mut names = vec![("i", Value::Known(index.into()))];
            for &(name, vector) in vectors {
                names.push((name, self.slice(vector, index * width, width)?));
            }
            let lane = self.with_names(&names, body)?;
            let is_number = width > 0 && self.own_width(lane).is_none();
            lanes.push(if is_number { Value::Bits(self.bits(lane, width)?) } else { lane });
        }
        self.concat(&lanes)
    }

    /// Combines the two halves as `x` and `y`, and likewise within each half.
    fn reduce(
        &mut self,
        vector: Value,
        width: u32,
        lanes: std::ops::Range<u32>,
        body: &Expr,
    ) -> Result<Value, Problem> {
        if lanes.len() == 1 {
            return self.slice(vector, lanes.start * width, width);
        }
        let middle = lanes.start.midpoint(lanes.end);
        let low = self.reduce(vector, width, lanes.start..middle, body)?;
        let high = self.reduce(vector, width, middle..lanes.end, body)?;
        self.with_names(&[("x", low), ("y", high)], body)
    }
}
