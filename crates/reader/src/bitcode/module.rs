//! The module block: its tables and its symbols.

use gisel_mir::Symbol;
use gisel_mir::module::{Comdat, ComdatData, Linkage, Module, SymbolData, TlsModel, Visibility};

use super::codes::module::*;
use super::codes::{self, block, function, too_short, unknown};
use super::metadata::{Deferred, MetadataReader, Numbering};
use super::stream::{Block, BlockReader, Entry, Record, text};
use super::types::TypeTable;
use super::{Bitcode, attributes};
use crate::Body;
use crate::attributes::convention;
use crate::constants::{Const, ConstId, ConstKind};
use crate::error::{Place, Result};
use crate::header::{Definition, Global, Header, Role, add_assembly, utf8};
use crate::requests::{PROPERTIES, admit};
use crate::translate::Value;

struct ModuleReader<'a, 'b> {
    bitcode: &'b mut Bitcode<'a>,
    header: &'b mut Header,
    module: &'b mut Module,
    names: &'a [u8],
    sections: Vec<Box<str>>,
    collectors: Vec<String>,
    /// Types need the data layout, which comes after them, and attributes need types. So blocks wait here.
    blocks: Vec<Block>,
    has_tables: bool,
}

impl<'a> Bitcode<'a> {
    pub(super) fn read_module(
        &mut self,
        block: Block,
        names: &'a [u8],
        header: &mut Header,
        module: &mut Module,
    ) -> Result<Vec<Body>> {
        let mut entries = BlockReader::new(self.bytes, block, None);
        let (sections, collectors, blocks) = (Vec::new(), Vec::new(), Vec::new());
        let mut reader =
            ModuleReader { bitcode: self, header, module, names, sections, collectors, blocks, has_tables: false };
        reader.read_entries(&mut entries).and_then(|()| reader.read_contents()).map_err(|error| entries.locate(error))
    }

    /// The metadata of a function, which comes before its first instruction.
    fn local_metadata(&self, function: Block, record: &mut Record) -> Result<Option<Block>> {
        let mut entries = self.open(function);
        loop {
            match entries.next(record).map_err(|error| entries.locate(error))? {
                Entry::Block(found) if found.id == block::METADATA => return Ok(Some(found)),
                Entry::Block(_) | Entry::Record(function::BLOCK_COUNT) => {}
                _ => return Ok(None),
            }
        }
    }
}

impl ModuleReader<'_, '_> {
    fn read_entries(&mut self, entries: &mut BlockReader) -> Result<()> {
        let mut record = Record::default();
        loop {
            let offset = entries.byte_offset();
            match entries.next(&mut record)? {
                Entry::End => return self.read_tables(),
                Entry::Block(found) if found.id == block::INFO => self.bitcode.info.read(self.bitcode.bytes, found)?,
                Entry::Block(found) => self.blocks.push(found),
                Entry::Record(code) => self.read_record(code, &record, offset)?,
            }
        }
    }

    fn read_tables(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.has_tables, true) {
            return Ok(());
        }
        let find = |id| self.blocks.iter().copied().find(|block| block.id == id);
        if let Some(types) = find(block::TYPES) {
            self.bitcode.types = TypeTable::read(self.bitcode.open(types), &mut self.header.types)?;
        }
        if let (Some(groups), Some(lists)) = (find(block::ATTRIBUTE_GROUPS), find(block::ATTRIBUTE_LISTS)) {
            let [groups, lists] = [groups, lists].map(|block| self.bitcode.open(block));
            let (known, unknown) = (&mut self.header.attribute_lists, &mut self.module.unknown_attributes);
            attributes::read(groups, lists, &self.bitcode.types, known, unknown)?;
        }
        Ok(())
    }

    fn read_record(&mut self, code: u32, operands: &[u64], offset: usize) -> Result<()> {
        let string = || String::from_utf8_lossy(&text(operands)).into_owned();
        match (code, operands) {
            (VERSION, [2]) => {}
            (VERSION, _) => bail!("unsupported: this version of the module format"),
            (TRIPLE, _) => self.module.triple = string(),
            (SOURCE_FILE, _) => self.module.source_file = string(),
            (DATA_LAYOUT, _) => self.header.types.set_layout(&text(operands))?,
            (ASSEMBLY, _) => add_assembly(self.module, &text(operands))?,
            (COLLECTOR, _) => self.collectors.push(utf8(&text(operands), "the name of a collector")?.into()),
            (SECTION, _) => self.sections.push(utf8(&text(operands), "a section name")?.into()),
            (COMDAT, &[start, len, kind, ..]) => {
                ensure!(matches!(kind, 1 | 4), "unsupported: a comdat other than `any` or `nodeduplicate`");
                self.module.comdats.push(ComdatData { name: self.name(start, len)?, deduplicate: kind == 1 });
            }
            (VARIABLE | FUNCTION | ALIAS | IFUNC, &[start, len, ref fields @ ..]) if fields.len() >= 4 => {
                self.read_tables()?;
                let name = self.name(start, len)?;
                self.read_global(code, name, fields, offset)?;
            }
            (COMDAT | VARIABLE | FUNCTION | ALIAS | IFUNC, _) => return Err(too_short()),
            _ => {}
        }
        Ok(())
    }

    fn name(&self, start: u64, len: u64) -> Result<Box<[u8]>> {
        let name = self.names.get(start as usize..start.saturating_add(len) as usize);
        name.map(Box::from).ok_or_else(|| error!("a name lies outside the string table"))
    }

    fn read_global(&mut self, code: u32, name: Box<[u8]>, fields: &[u64], offset: usize) -> Result<()> {
        // Where each kind of record has a field. Fields that a release does not write are zero.
        const ABSENT: usize = usize::MAX;
        let [align, section, visibility, tls, unnamed_addr, comdat, dso_local, attributes, partition] = match code {
            VARIABLE => [4, 5, 6, 7, 8, 11, 13, 12, 15],
            FUNCTION => [5, 6, 7, ABSENT, 9, 12, 15, 4, 18],
            ALIAS => [ABSENT, ABSENT, 4, 6, 7, ABSENT, 8, ABSENT, 10],
            _ => [ABSENT, ABSENT, 4, ABSENT, ABSENT, ABSENT, 5, ABSENT, 7],
        };
        let field = |index: usize| fields.get(index).copied().unwrap_or(0);
        let optional = |index| field(index).checked_sub(1).map(|number| number.min(u32::MAX.into()) as u32);
        let (definition, address_space) = match code {
            VARIABLE => {
                let (initializer, is_constant) = (optional(2).map(ConstId), field(1) & 1 != 0);
                (Definition::Variable { initializer, is_constant }, field(1) >> 2)
            }
            FUNCTION => {
                let (has_body, convention) = (field(2) == 0, convention(field(1)));
                let [prefix, personality] = [13, 14].map(|index| optional(index).map(ConstId));
                (Definition::Function { has_body, convention, personality, prefix }, field(16))
            }
            ALIAS => (Definition::Alias(ConstId(field(2) as u32)), field(1)),
            _ => (Definition::Ifunc(ConstId(field(2) as u32)), field(1)),
        };
        const TAGGED: u64 = 1 << 2;
        const LARGE_CODE_MODEL: u64 = 5;
        let has_body = matches!(definition, Definition::Function { has_body: true, .. });
        let properties = [
            ("prologue", has_body && field(10) != 0),
            ("partition", field(partition) != 0),
            ("sanitize_memtag", code == VARIABLE && field(16) & TAGGED != 0),
        ];
        for (property, _) in properties.into_iter().filter(|property| property.1) {
            admit(&PROPERTIES, property, "").map_err(|error| error.within(&name))?;
        }
        if let Some(index) = optional(8).filter(|_| has_body) {
            let collector = self.collectors.get(index as usize).map_or("", String::as_str);
            admit(&PROPERTIES, "gc", collector).map_err(|error| error.within(&name))?;
        }
        let (linkage, role) = linkage(field(3))?;
        let section = optional(section).map(|index| self.sections.get(index as usize).cloned());
        let comdat = optional(comdat).map(Comdat);
        ensure!(comdat.is_none_or(|comdat| comdat.index() < self.module.comdats.len()), "a comdat does not exist");
        ensure!(field(attributes) < self.header.attribute_lists.len() as u64, "an attribute list does not exist");

        let symbol = Symbol::new(self.module.symbols.len());
        self.header
            .constants
            .push(Const { ty: self.header.types.pointer(address_space)?, kind: ConstKind::Symbol(symbol) });
        let (value_type, attributes) = (self.bitcode.types.get(field(0))?, field(attributes) as u32);
        self.header.globals.push(Global { value_type, definition, role, attributes, ..Global::undefined(offset) });
        self.module.symbols.push(SymbolData {
            name,
            linkage,
            visibility: match field(visibility) {
                1 => Visibility::Hidden,
                2 => Visibility::Protected,
                _ => Visibility::Default,
            },
            dso_local: field(dso_local) != 0,
            unnamed_addr: field(unnamed_addr) == 1,
            local_unnamed_addr: field(unnamed_addr) != 0,
            thread_local: optional(tls).map(|model| match model {
                1 => TlsModel::LocalDynamic,
                2 => TlsModel::InitialExec,
                3 => TlsModel::LocalExec,
                _ => TlsModel::GeneralDynamic,
            }),
            align: codes::alignment(field(align))?,
            section: section.map(|name| name.ok_or_else(|| error!("a section does not exist"))).transpose()?,
            comdat,
            is_set_outside: code == VARIABLE && field(9) != 0,
            is_large: code == VARIABLE && field(17) == LARGE_CODE_MODEL,
            ..SymbolData::default()
        });
        Ok(())
    }

    /// Reads constants and metadata, and pairs function blocks with the functions that have a body.
    fn read_contents(&mut self) -> Result<Vec<Body>> {
        let ModuleReader { bitcode, header, module, blocks, .. } = self;
        let with_id = |id| blocks.iter().copied().filter(move |block| block.id == id);
        // In a heap of huge pages, spare room counts as memory in use.
        module.symbols.shrink_to_fit();
        header.globals.shrink_to_fit();
        let mut record = Record::default();
        for block in with_id(block::CONSTANTS) {
            bitcode.read_constants(block, &mut record, &header.types, module.symbols.len(), &mut header.constants)?;
        }
        ensure!(header.constants.len() < Value::LIMIT as usize / 2, "unsupported: a module with this many constants");
        header.constants.shrink_to_fit();
        let constants = header.constants.iter().enumerate();
        bitcode.values = constants.map(|(id, constant)| Value::constant(constant.ty, ConstId::new(id))).collect();

        for block in with_id(block::BUNDLE_TAGS) {
            let mut tags = Vec::new();
            bitcode.open(block).for_each(|_, tag| {
                tags.push(text(tag));
                Ok(())
            })?;
            bitcode.bundle_tags = tags;
        }

        // Most nodes are in the functions, but the module's own show whether there are many.
        let shared_bytes = with_id(block::METADATA).map(|block| block.bits() / 8).sum::<usize>();
        module.debug.metadata.reserve_for(bitcode.bytes.len().min(16 * shared_bytes));
        let mut metadata = MetadataReader { header, module, record, deferred: Deferred::default() };
        for block in with_id(block::METADATA) {
            metadata.read(bitcode, block, Numbering { module_count: u32::MAX, skipped: 0 })?;
        }
        let module_count = metadata.module.debug.metadata.next_id().0 - 1;
        let (mut bodies, mut functions) = (Vec::new(), with_id(block::FUNCTION));
        for (symbol, global) in metadata.header.globals.iter().enumerate() {
            let Definition::Function { has_body: true, .. } = global.definition else { continue };
            let Some(function) = functions.next() else { bail!("the body of a function is missing") };
            if !metadata.header.reads_body_of(global) {
                continue;
            }
            let skipped = metadata.module.debug.metadata.next_id().0 - 1 - module_count;
            let numbering = Numbering { module_count, skipped };
            if let Some(block) = bitcode.local_metadata(function, &mut metadata.record)? {
                metadata.read(bitcode, block, numbering)?;
            }
            const BITS_PER_INSTRUCTION: usize = 48;
            let size = function.bits() / BITS_PER_INSTRUCTION;
            bodies.push(Body { symbol: Symbol::new(symbol), size, index: bitcode.bodies.len() });
            bitcode.bodies.push((function, numbering));
        }
        ensure!(functions.next().is_none(), "a body belongs to no function");
        metadata.deferred.finish(header, module);
        module.debug.metadata.shrink_to_fit();
        header.finish(module, Place::Byte)?;
        Ok(bodies)
    }
}

fn linkage(number: u64) -> Result<(Linkage, Role)> {
    let linkage = match number {
        2 => return Ok((Linkage::External, Role::Appending)),
        12 => return Ok((Linkage::External, Role::AvailableExternally)),
        0 => Linkage::External,
        3 => Linkage::Internal,
        7 => Linkage::ExternalWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        16 => Linkage::Weak,
        17 => return Ok((Linkage::Weak, Role::WeakOdr)),
        18 => return Ok((Linkage::Weak, Role::LinkOnce)),
        19 => return Ok((Linkage::Weak, Role::LinkOnceOdr)),
        _ => return Err(unknown("linkage", number)),
    };
    Ok((linkage, Role::Ordinary))
}
