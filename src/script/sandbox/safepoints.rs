//! Inserts safepoints into Luau bytecode.
//!
//! Luau calls the interrupt only at safepoints: calls, returns and loop iterations. A single instruction can take
//! milliseconds, as a comparison of two huge strings does, so long straight-line code could outlast any time limit.
//! A `JUMPX` with offset 0 is a safepoint that has no other effect.
//!
//! The format is defined by Luau's `Bytecode.h`, `BytecodeUtils.h` and `BytecodeBuilder::writeFunction`.

use crate::bail;
use crate::common::{Error, Result};

/// The number of instructions after which a safepoint is due.
pub const SAFEPOINT_INTERVAL: usize = 32;

const BYTECODE_VERSION: u8 = 14;
const NO_DEBUG_SYMBOLS: u8 = 0;
const CALL_TARGET_FEEDBACK: u8 = 0;

#[rustfmt::skip]
#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
enum Opcode {
    Nop, Break, LoadNil, LoadB, LoadN, LoadK, Move, GetGlobal, SetGlobal, GetUpval, SetUpval, CloseUpvals, GetImport,
    GetTable, SetTable, GetTableKs, SetTableKs, GetTableN, SetTableN, NewClosure, NameCall, Call, Return, Jump,
    JumpBack, JumpIf, JumpIfNot, JumpIfEq, JumpIfLe, JumpIfLt, JumpIfNotEq, JumpIfNotLe, JumpIfNotLt, Add, Sub, Mul,
    Div, Mod, Pow, AddK, SubK, MulK, DivK, ModK, PowK, And, Or, AndK, OrK, Concat, Not, Minus, Length, NewTable,
    DupTable, SetList, ForNPrep, ForNLoop, ForGLoop, ForGPrepInext, FastCall3, ForGPrepNext, NativeCall, GetVarargs,
    DupClosure, PrepVarargs, LoadKx, JumpX, FastCall, Coverage, Capture, SubRk, DivRk, FastCall1, FastCall2,
    FastCall2K, ForGPrep, JumpXEqKNil, JumpXEqKB, JumpXEqKN, JumpXEqKS, IDiv, IDivK, GetUdataKs, SetUdataKs,
    NameCallUdata, NewClassMember, CallFb, CmpProto, FastPcall,
}

/// Returns `bytecode` with a safepoint about every `interval` instructions on each path that lacks one.
///
/// Bytecode of another version is returned unchanged, so that a build with a newer Luau still runs mods. A test fails
/// in that case.
pub fn insert_safepoints(bytecode: &[u8], interval: usize) -> Result<Vec<u8>> {
    let mut reader = Reader(bytecode);
    if reader.read_byte()? != BYTECODE_VERSION {
        return Ok(bytecode.to_vec());
    }
    let _type_info_version = reader.read_byte()?;
    for _ in 0..reader.read_varint()? {
        let _string = reader.read_block()?;
    }
    while reader.read_byte()? != 0 {
        let _userdata_type_name = reader.read_varint()?;
    }
    let function_count = reader.read_varint()?;

    let mut output = reader.get_bytes_read_since(bytecode).to_vec();
    for _ in 0..function_count {
        let function = reader.read_block()?;
        let rewritten = rewrite_function(function, interval)?;
        let function = rewritten.as_deref().unwrap_or(function);
        write_varint(&mut output, function.len());
        output.extend(function);
    }
    output.extend(reader.0);
    Ok(output)
}

/// Returns `None` if the function has enough safepoints.
fn rewrite_function(function: &[u8], interval: usize) -> Result<Option<Vec<u8>>> {
    const HEADER_SIZE: usize = 5;
    let mut reader = Reader(function);
    reader.read_bytes(HEADER_SIZE)?;
    let _type_info = reader.read_block()?;
    let header = reader.get_bytes_read_since(function);
    let code: Vec<u32> = (0..reader.read_varint()?).map(|_| reader.read_word()).collect::<Result<_>>()?;

    let instructions = decode_instructions(&code)?;
    let insertion_points = find_insertion_points(&instructions, code.len(), interval);
    if insertion_points.is_empty() {
        return Ok(None);
    }

    let after_code = reader.0;
    reader.skip_constants()?;
    for _ in 0..reader.read_varint()? {
        let _child_function = reader.read_varint()?;
    }
    let _line_defined = reader.read_varint()?;
    let _name = reader.read_varint()?;
    let constants_and_children = reader.get_bytes_read_since(after_code);
    let lines = reader.read_lines(code.len())?;
    // Debug symbols would contain addresses, but the compiler's default debug level omits them.
    reader.expect_byte(NO_DEBUG_SYMBOLS)?;
    let feedback_addresses = reader.read_feedback_slots()?;

    let code = relocate_jumps(code, &instructions, &insertion_points)?;
    let mut new_code = Vec::new();
    let mut new_lines = Vec::new();
    for (address, (word, line)) in code.into_iter().zip(lines).enumerate() {
        if insertion_points.binary_search(&address).is_ok() {
            new_code.push(Opcode::JumpX as u32);
            new_lines.push(line);
        }
        new_code.push(word);
        new_lines.push(line);
    }

    let mut output = header.to_vec();
    write_varint(&mut output, new_code.len());
    output.extend(new_code.into_iter().flat_map(u32::to_le_bytes));
    output.extend(constants_and_children);
    write_lines(&mut output, &new_lines);
    output.push(NO_DEBUG_SYMBOLS);
    write_varint(&mut output, feedback_addresses.len());
    for address in feedback_addresses {
        output.push(CALL_TARGET_FEEDBACK);
        write_varint(&mut output, relocate_address(address, &insertion_points));
    }
    output.extend(reader.0);
    Ok(Some(output))
}

/// An address is an index into a function's 32-bit words.
struct Instruction {
    opcode: Opcode,
    address: usize,
    next_address: usize,
    jump: Option<Branch>,
}

#[derive(Clone, Copy)]
enum Branch {
    /// A jump whose signed offset is in the top `offset_bits` of the instruction.
    Relative { target: usize, offset_bits: u32 },
    /// A jump over a few instructions that must stay adjacent, such as the fallback of a fast call.
    Skip { target: usize },
}

fn decode_instructions(code: &[u32]) -> Result<Vec<Instruction>> {
    use Opcode::*;
    let mut instructions = Vec::new();
    let mut address = 0;
    while let Some(&word) = code.get(address) {
        let opcode = Opcode::from_repr(word as u8).ok_or_else(format_error)?;
        let word_count = match opcode {
            GetGlobal | SetGlobal | GetImport | GetTableKs | SetTableKs | NameCall | JumpIfEq | JumpIfLe | JumpIfLt
            | JumpIfNotEq | JumpIfNotLe | JumpIfNotLt | NewTable | SetList | ForGLoop | LoadKx | FastCall2
            | FastCall2K | FastCall3 | JumpXEqKNil | JumpXEqKB | JumpXEqKN | JumpXEqKS | GetUdataKs | SetUdataKs
            | NameCallUdata | NewClassMember | CallFb | CmpProto => 2,
            _ => 1,
        };
        let decode_relative = |offset_bits: u32| {
            let offset = word.cast_signed() >> (32 - offset_bits);
            Branch::Relative { target: (address + 1).wrapping_add_signed(offset as isize), offset_bits }
        };
        let skip_count = (word >> 24) as usize;
        let jump = match opcode {
            Jump | JumpBack | JumpIf | JumpIfNot | JumpIfEq | JumpIfLe | JumpIfLt | JumpIfNotEq | JumpIfNotLe
            | JumpIfNotLt | ForNPrep | ForNLoop | ForGPrep | ForGLoop | ForGPrepInext | ForGPrepNext | JumpXEqKNil
            | JumpXEqKB | JumpXEqKN | JumpXEqKS | CmpProto => Some(decode_relative(16)),
            JumpX => Some(decode_relative(24)),
            FastCall | FastCall1 | FastCall2 | FastCall2K | FastCall3 | FastPcall => {
                Some(Branch::Skip { target: address + 2 + skip_count })
            }
            LoadB => Some(Branch::Skip { target: address + 1 + skip_count }),
            _ => None,
        };
        instructions.push(Instruction { opcode, address, next_address: address + word_count, jump });
        address += word_count;
    }
    Ok(instructions)
}

/// Returns the ascending addresses of the instructions that need a safepoint before them.
///
/// Every backward jump starts or ends at a safepoint, so one forward pass finds the longest path to each instruction.
fn find_insertion_points(instructions: &[Instruction], code_length: usize, interval: usize) -> Vec<usize> {
    let mut insertion_points = Vec::new();
    let mut distances = vec![0; code_length];
    let mut skip_end = 0;
    for &Instruction { opcode, address, next_address, jump } in instructions {
        let is_safepoint = {
            use Opcode::*;
            matches!(opcode, Call | CallFb | Return | JumpBack | JumpX | ForNLoop | ForGLoop)
        };
        // A `CAPTURE` is an operand of the closure instruction before it.
        let can_insert = opcode != Opcode::Capture && address >= skip_end;
        let distance = if is_safepoint {
            0
        } else if distances[address] >= interval && can_insert {
            insertion_points.push(address);
            1
        } else {
            distances[address] + 1
        };
        if let Some(Branch::Skip { target }) = jump {
            skip_end = skip_end.max(target);
        }
        let jump_target = jump.map(|(Branch::Relative { target, .. } | Branch::Skip { target })| target);
        for successor in [next_address].into_iter().chain(jump_target) {
            if let Some(successor_distance) = distances.get_mut(successor) {
                *successor_distance = distance.max(*successor_distance);
            }
        }
    }
    insertion_points
}

/// Returns the new address of the instruction at `address`, or of the safepoint that is inserted before it.
fn relocate_address(address: usize, insertion_points: &[usize]) -> usize {
    address + insertion_points.partition_point(|point| *point < address)
}

fn relocate_jumps(mut code: Vec<u32>, instructions: &[Instruction], insertion_points: &[usize]) -> Result<Vec<u32>> {
    let relocate = |address: usize| relocate_address(address, insertion_points) as i64;
    for instruction in instructions {
        let Some(Branch::Relative { target, offset_bits }) = instruction.jump else { continue };
        let offset = relocate(target) - relocate(instruction.address + 1);
        let max_offset = (1 << (offset_bits - 1)) - 1;
        if offset.abs() > max_offset {
            bail!("a loop or branch exceeds the limit of {max_offset} instructions; split it into functions");
        }
        let word = &mut code[instruction.address];
        *word = (*word & (u32::MAX >> offset_bits)) | ((offset as u32) << (32 - offset_bits));
    }
    Ok(code)
}

/// Writes each line as a span of its own, which can represent any sequence.
fn write_lines(output: &mut Vec<u8>, lines: &[u32]) {
    const HAS_LINES: u8 = 1;
    const SPAN_LOG2: u8 = 0;
    output.extend([HAS_LINES, SPAN_LOG2]);
    output.resize(output.len() + lines.len(), 0);
    let mut previous_line = 0;
    for &line in lines {
        output.extend(line.wrapping_sub(previous_line).to_le_bytes());
        previous_line = line;
    }
}

fn write_varint(output: &mut Vec<u8>, mut value: usize) {
    while value >= 0x80 {
        output.push(value as u8 | 0x80);
        value >>= 7;
    }
    output.push(value as u8);
}

#[cold]
fn format_error() -> Error {
    Error::new(format!("the compiled code does not match Luau bytecode version {BYTECODE_VERSION}"))
}

/// Holds the unread bytes.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Returns the bytes that have been read since `earlier` was the unread part.
    fn get_bytes_read_since(&self, earlier: &'a [u8]) -> &'a [u8] {
        &earlier[..earlier.len() - self.0.len()]
    }

    fn read_bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(format_error)
    }

    fn read_byte(&mut self) -> Result<u8> {
        Ok(self.read_bytes(1)?[0])
    }

    fn expect_byte(&mut self, expected: u8) -> Result<()> {
        if self.read_byte()? == expected { Ok(()) } else { Err(format_error()) }
    }

    fn read_word(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(self.read_bytes(4)?.try_into().expect("the slice has 4 bytes")))
    }

    fn read_varint(&mut self) -> Result<usize> {
        let mut value = 0;
        for shift in (0..32).step_by(7) {
            let byte = self.read_byte()?;
            value |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(format_error())
    }

    /// Reads bytes that are prefixed with their length.
    fn read_block(&mut self) -> Result<&'a [u8]> {
        let length = self.read_varint()?;
        self.read_bytes(length)
    }

    fn skip_constants(&mut self) -> Result<()> {
        const NIL: u8 = 0;
        const BOOLEAN: u8 = 1;
        const NUMBER: u8 = 2;
        const STRING: u8 = 3;
        const IMPORT: u8 = 4;
        const TABLE: u8 = 5;
        const CLOSURE: u8 = 6;
        const VECTOR: u8 = 7;
        const TABLE_WITH_VALUES: u8 = 8;
        const DOUBLE_VECTOR: u8 = 11;
        for _ in 0..self.read_varint()? {
            match self.read_byte()? {
                NIL => {}
                BOOLEAN => _ = self.read_byte()?,
                NUMBER => _ = self.read_bytes(8)?,
                STRING | CLOSURE => _ = self.read_varint()?,
                IMPORT => _ = self.read_word()?,
                VECTOR => _ = self.read_bytes(16)?,
                DOUBLE_VECTOR => _ = self.read_bytes(32)?,
                tag @ (TABLE | TABLE_WITH_VALUES) => {
                    for _ in 0..self.read_varint()? {
                        let _key = self.read_varint()?;
                        let _value = self.read_bytes(if tag == TABLE { 0 } else { 4 })?;
                    }
                }
                _ => return Err(format_error()),
            }
        }
        Ok(())
    }

    /// Returns the address of the call that each slot belongs to.
    fn read_feedback_slots(&mut self) -> Result<Vec<usize>> {
        let read_slot = |reader: &mut Self| {
            reader.expect_byte(CALL_TARGET_FEEDBACK)?;
            reader.read_varint()
        };
        (0..self.read_varint()?).map(|_| read_slot(self)).collect()
    }

    /// Returns the source line of each word: its span's baseline plus its own offset. Both are delta-encoded.
    fn read_lines(&mut self, code_length: usize) -> Result<Vec<u32>> {
        if self.read_byte()? == 0 {
            return Ok(vec![0; code_length]);
        }
        let span_length = 1 << self.read_byte()?;
        let mut lines = Vec::with_capacity(code_length);
        let mut baseline = 0_u32;
        let mut offset = 0_u8;
        for span in self.read_bytes(code_length)?.chunks(span_length) {
            baseline = baseline.wrapping_add(self.read_word()?);
            for delta in span {
                offset = offset.wrapping_add(*delta);
                lines.push(baseline + u32::from(offset));
            }
        }
        Ok(lines)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use mlua::chunk::{ChunkMode, Compiler};
    use mlua::{Function, Lua, VmState};

    use super::*;

    /// Uses every kind of jump and constant that the sandbox can compile.
    const PROGRAM: &str = "local log = {}
        local function add(...) for _, value in ipairs({ ... }) do log[#log + 1] = tostring(value) end end
        local record, total = { name = 'x', size = 1.5, is_open = true, log = log }, 0
        for index = 1, 9 do
          if index % 2 == 0 then continue elseif index == 7 then break end
          local function capture() total += index return total, record.name end
          add(index < 3, index >= 5, index ~= total, math.max(math.min(index, 4), capture() + 1), capture())
        end
        for key, value in pairs({ only = 1 }) do add(key == 'only', value == nil, value == true, value == 1) end
        for _, value in { 10, 20 } do add(math.clamp(value, 12, 18), bit32.band(value, 6), math.abs(math.floor(-value))) end
        while total > 0 and not record.missing do total //= 2 add(total <= 1 or 'large') end
        repeat total += 1 until total == 3
        add(('a,b'):upper(), select('#', table.unpack(log)), `{total}`, pcall(error, 'failed'))
        return table.concat(log, ' ')";

    fn compile(code: &str) -> Vec<u8> {
        Compiler::new().compile(code).unwrap()
    }

    fn load(lua: &Lua, bytecode: Vec<u8>) -> Function {
        lua.load(bytecode).set_name("=test").set_mode(ChunkMode::Binary).into_function().unwrap()
    }

    fn count_interrupts(code: &str) -> usize {
        let lua = Lua::new();
        let function = load(&lua, insert_safepoints(&compile(code), SAFEPOINT_INTERVAL).unwrap());
        let count = Rc::new(Cell::new(0));
        let counter = count.clone();
        lua.set_interrupt(move |_| {
            counter.update(|count| count + 1);
            Ok(VmState::Continue)
        });
        function.call::<()>((1, 2)).unwrap();
        count.get()
    }

    #[test]
    fn compiler_emits_the_supported_version() {
        assert_eq!(compile("")[0], BYTECODE_VERSION);
    }

    #[test]
    fn short_function_is_unchanged() {
        let bytecode = compile("local a, b = ... return a < b");
        assert_eq!(insert_safepoints(&bytecode, SAFEPOINT_INTERVAL).unwrap(), bytecode);
    }

    #[test]
    fn safepoints_do_not_change_results() {
        let lua = Lua::new();
        for optimization_level in 0..=2 {
            let bytecode = compile(&format!("--!optimize {optimization_level}\n{PROGRAM}"));
            let expected: String = load(&lua, bytecode.clone()).call(()).unwrap();
            for interval in 1..=8 {
                let result: String = load(&lua, insert_safepoints(&bytecode, interval).unwrap()).call(()).unwrap();
                assert_eq!(result, expected, "optimization level {optimization_level}, interval {interval}");
            }
        }
    }

    #[test]
    fn every_function_of_a_large_file_can_be_rewritten() {
        let bytecode = insert_safepoints(&compile(include_str!("prelude.lua")), 1).unwrap();
        load(&Lua::new(), bytecode).call::<()>(()).unwrap();
    }

    #[test]
    fn safepoints_do_not_change_line_numbers() {
        let code = format!("local a = ...\n{}a = a.missing.field", "a = a or {}\n\n\n".repeat(200));
        let error = load(&Lua::new(), insert_safepoints(&compile(&code), 1).unwrap()).call::<()>(()).unwrap_err();
        assert!(error.to_string().contains("test:602:"), "{error}");
    }

    #[test]
    fn straight_line_code_is_interrupted() {
        for (prefix, operation, suffix) in [
            ("", "r = a < b ", ""),
            ("", "r = math.abs(a) ", ""),
            ("", "if a > b then r() end ", ""),
            ("r = a", " + b", ""),
            ("if a < b", " and a < b", " then end"),
        ] {
            let code = format!("local a, b, r = ... {prefix}{}{suffix}", operation.repeat(6 * SAFEPOINT_INTERVAL));
            assert!(count_interrupts(&code) >= 6, "{operation}");
        }
    }

    #[test]
    fn long_jump_is_relocated() {
        let code = format!("local a = 0 for _ = 1, 2 do if a >= 0 then {} end end return a", "a += 1 ".repeat(40_000));
        let bytecode = insert_safepoints(&compile(&code), SAFEPOINT_INTERVAL).unwrap();
        assert_eq!(load(&Lua::new(), bytecode).call::<u32>(()).unwrap(), 80_000);
    }

    #[test]
    fn jump_offset_overflow_is_an_error() {
        let code = format!("local a = ... if a then {} end return a", "a += 1 ".repeat(32_700));
        assert!(insert_safepoints(&compile(&code), SAFEPOINT_INTERVAL).is_err());
    }
}
