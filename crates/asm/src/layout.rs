//! Lays the streams out, and then settles each fixup or leaves it to the linker.

use gisel_emit::assembled::{self, Assembled, AssembledPiece, Definition, Referred, Site};
use gisel_emit::elf_constants::SHT_NOBITS;
use gisel_emit::{Assembler, Code, CodeLabel};
use gisel_mir::Function;
use gisel_mir::sort::sort_by_key;

use super::data::fits;
use super::expression::{Node, Sum};
use super::{Field, Fixup, Item, NameId, Outcome, Position, Program, Value};

impl Program {
    /// Passes on what has been added to the function's own code.
    pub fn write_function_part(&mut self, out: &mut Assembler) {
        self.write_stream(0, out);
    }

    fn write_stream(&mut self, stream: usize, out: &mut Assembler) {
        for item in std::mem::take(&mut self.streams[stream].items) {
            match item {
                Item::Bytes(bytes) => out.bytes.extend(bytes),
                Item::Label(id) => {
                    let label = self.code_label(id, out);
                    out.bind(label);
                }
                Item::Padding(align, most, fill) => out.align(align, most, fill),
                Item::Frame(change) => out.cfi(change),
                Item::Jump { kind, far, fixup } => match self.evaluate(&self.fixups[fixup].value) {
                    Some(Sum { plus: Some(id), minus: None, addend: -4 }) if self.is_local_to(stream, id) => {
                        let label = self.code_label(id, out);
                        out.branch(kind, label);
                        self.fixups[fixup].is_settled = true;
                    }
                    _ => out.bytes.extend(far),
                },
            }
        }
    }

    fn code_label(&mut self, id: NameId, out: &mut Assembler) -> CodeLabel {
        *self.names[id.index()].label.get_or_insert_with(|| out.new_label())
    }

    fn position(&self, id: NameId) -> Option<Position> {
        if let Value::Label(position) = self.names[id.index()].value { Some(position) } else { None }
    }

    /// Whether a label is in the stream, and no other object can take its place.
    fn is_local_to(&self, stream: usize, id: NameId) -> bool {
        self.position(id).is_some_and(|position| position.stream == stream)
            && self.names[id.index()].declaration.linkage.is_none_or(|linkage| linkage.is_local())
    }

    /// `function` is the finished code that holds the statements, if any does.
    pub fn finish(mut self, function: Option<(&Assembler, &mut Code)>) -> Outcome<Assembled> {
        let mut order: Vec<usize> = (usize::from(function.is_some())..self.streams.len()).collect();
        sort_by_key(&mut order, |&stream| self.streams[stream].subsection);
        let (mut result, mut sites) = (Assembled::default(), vec![Site::Function; self.streams.len()]);
        let mut offsets = vec![0; self.names.len()];
        let mut own_bytes = function.map(|(out, code)| {
            self.note_offsets(0, out, &mut offsets);
            code.bytes_mut()
        });
        for stream in order {
            sites[stream] = Site::Piece(result.pieces.len());
            result.pieces.extend(self.lay_out(stream, &mut offsets)?);
        }
        for (name, offset) in self.names.iter_mut().zip(offsets) {
            if let Value::Label(position) = &mut name.value {
                (position.run, position.offset) = (0, offset.into());
            }
        }

        for fixup in self.fixups.iter().filter(|fixup| !fixup.is_settled) {
            let Some(start) = self.position(fixup.start) else { continue };
            let bytes = match sites[start.stream] {
                Site::Function => own_bytes.as_deref_mut().unwrap_or_default(),
                Site::Piece(index) => result.pieces[index].code.bytes_mut(),
            };
            let left = self.settle(fixup, start, bytes, &sites);
            result.fixups.extend(left.map_err(|fault| format!("{fault}, in `{}`", fixup.statement))?);
        }
        result.procedures = self.procedures(&sites)?;
        for id in (0..self.names.len()).map(NameId::new) {
            result.declarations.extend(self.export(id, &sites)?);
        }
        Ok(result)
    }

    fn lay_out(&mut self, stream: usize, offsets: &mut [u32]) -> Outcome<Option<AssembledPiece>> {
        let Some(section) = self.streams[stream].section.take() else { return Ok(None) };
        let (mut out, func, align) = (Assembler::default(), Function::default(), self.streams[stream].align);
        out.begin(&func, false, false);
        self.write_stream(stream, &mut out);
        let code = out.finish(&func, align, self.dialect.format(), self.dialect.branches());
        self.note_offsets(stream, &out, offsets);
        if section.kind == SHT_NOBITS && code.bytes().iter().any(|&byte| byte != 0) {
            return Err(format!("the section {} can hold only zeros", section.name));
        }
        Ok(Some(AssembledPiece { section, code }))
    }

    fn note_offsets(&self, stream: usize, out: &Assembler, offsets: &mut [u32]) {
        for (name, offset) in self.names.iter().zip(offsets) {
            if let (Value::Label(position), Some(label)) = (&name.value, name.label)
                && position.stream == stream
            {
                *offset = out.offset_of(label);
            }
        }
    }

    fn settle(
        &self,
        fixup: &Fixup,
        start: Position,
        bytes: &mut [u8],
        sites: &[Site],
    ) -> Outcome<Option<assembled::Fixup>> {
        let too_complex = "the value cannot be expressed in an object";
        let offset = start.offset as usize + fixup.offset;
        let Sum { plus, minus, mut addend } = self.evaluate(&fixup.value).ok_or(too_complex)?;
        let format = self.dialect.format();
        let (kind, target) = match (fixup.field, plus, minus) {
            (Field::Number(size, _), None, None) if fits(addend, size) => {
                bytes[offset..][..size.into()].copy_from_slice(&addend.to_le_bytes()[..size.into()]);
                return Ok(None);
            }
            (Field::Number(..), None, None) => return Err(format!("{addend} does not fit")),
            (Field::Number(size, kind), Some(target), None) => {
                (kind.or(format.absolute[size.ilog2() as usize]), target)
            }
            (Field::Number(size, _), Some(target), Some(from)) => {
                let back = self.distance(from, fixup.start).ok_or(too_complex)?;
                addend = addend.wrapping_add(back + fixup.offset as i64);
                (format.relative[size.ilog2() as usize], target)
            }
            (Field::Relocated(kind), Some(target), None) => {
                let distance = self.distance(fixup.start, target).filter(|_| self.is_local_to(start.stream, target));
                let distance = distance.map(|distance| addend.wrapping_add(distance - fixup.offset as i64));
                match distance.and_then(|distance| self.dialect.resolve(kind, distance, &mut bytes[offset..])) {
                    Some(true) => return Ok(None),
                    Some(false) => return Err("the label is out of reach, or not aligned".into()),
                    None => (Some(kind), target),
                }
            }
            _ => return Err(too_complex.into()),
        };
        let (target, within) = self.referred(target, sites)?;
        let addend = addend.wrapping_add(within).try_into().map_err(|_| "the offset from the symbol is too large")?;
        let (site, kind) = (sites[start.stream], kind.ok_or(too_complex)?);
        Ok(Some(assembled::Fixup { site, offset: offset as u32, kind, target, addend }))
    }

    fn referred(&self, id: NameId, sites: &[Site]) -> Outcome<(Referred, i64)> {
        let name = &self.names[id.index()];
        match &name.value {
            Value::Outside(referred) => Ok((referred.clone(), 0)),
            _ if !name.declaration.name.is_empty() => Ok((Referred::Name(name.declaration.name.clone()), 0)),
            Value::Label(position) => Ok((Referred::Start(sites[position.stream]), position.offset as i64)),
            _ => Err("no label with that number follows".into()),
        }
    }

    fn procedures(&self, sites: &[Site]) -> Outcome<Vec<assembled::Procedure>> {
        let procedures = self.frames.procedures.iter().map(|procedure| {
            let within = |id| u32::try_from(self.distance(procedure.start, id)?).ok();
            let changes = procedure.changes.iter().map(|&(id, change)| Some((within(id)?, change)));
            let start = self.position(procedure.start)?;
            let (size, changes) = (within(procedure.end?)?, changes.collect::<Option<_>>()?);
            Some(assembled::Procedure { site: sites[start.stream], start: start.offset as u32, size, changes })
        });
        procedures.collect::<Option<_>>().ok_or_else(|| "a .cfi_startproc has no .cfi_endproc in its section".into())
    }

    /// What other texts and the object need to know about a name.
    fn export(&self, id: NameId, sites: &[Site]) -> Outcome<Option<assembled::Declaration>> {
        let name = &self.names[id.index()];
        let mut said = name.declaration.clone();
        if said.name.is_empty() {
            return Ok(None);
        }
        if let Some(size) = &name.size {
            let size = self.constant_of(size).and_then(|size| size.try_into().ok());
            said.size = Some(size.ok_or_else(|| format!("the size of '{}' is not a known distance", said.name))?);
        }
        match (&name.value, self.evaluate(&Node::Name(id))) {
            (Value::Label(position), _) => {
                said.definition = Some(Definition::At(Referred::Start(sites[position.stream]), position.offset as i64));
            }
            (Value::Equals(_), Some(Sum { plus: Some(target), minus: None, addend })) => {
                let (target, within) = self.referred(target, sites)?;
                said.definition = Some(Definition::At(target, addend.wrapping_add(within)));
            }
            (Value::Equals(_), _) if said.linkage.is_none() => return Ok(None),
            (Value::Equals(_), _) => return Err(format!("'{}' is exported, but is not an address", said.name)),
            (Value::Unknown | Value::Outside(_), _) => {}
        }
        let attributes = [said.linkage.is_some(), said.visibility.is_some(), said.kind.is_some(), said.size.is_some()];
        Ok((said.definition.is_some() || attributes.contains(&true)).then_some(said))
    }
}
