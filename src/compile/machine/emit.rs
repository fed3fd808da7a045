//! Functions to native code, through Cranelift.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64X2, I8, I32, I64, I128};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, Signature, Type, Value};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Module as _};

use super::mir::{Arith, Callee, Count, Exit, Function, Op, Reg};
use super::pairs::{self, PAIR, PairOp};
use crate::compile::shape::Interval;

/// Address space set aside for one module's code, so that its calls stay in reach of each other.
const CODE_SPACE: usize = 32 << 20;

/// Compiled functions, freed on drop.
pub(crate) struct Module {
    code: Option<JITModule>,
    addresses: Vec<*const u8>,
}

// SAFETY: once compiled, the code is only executed and finally freed; the module is not touched.
unsafe impl Send for Module {}
// SAFETY: the same.
unsafe impl Sync for Module {}

impl Module {
    /// A function that bails sets the word at `failed_offset` in its context to 1. `None` where
    /// Cranelift cannot serve this machine.
    pub fn compile(functions: &mut [Function], failed_offset: usize) -> Option<Self> {
        if cfg!(target_endian = "big") || !may_execute() {
            return None;
        }
        let mut flags = settings::builder();
        flags.set("opt_level", "speed").ok()?;
        flags
            .set("enable_verifier", if cfg!(any(test, fuzzing)) { "true" } else { "false" })
            .ok()?;
        flags.set("enable_probestack", "true").ok()?;
        flags.set("probestack_strategy", "inline").ok()?;
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let mut builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
        builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(CODE_SPACE).ok()?));
        let mut module = Self { code: Some(JITModule::new(builder)), addresses: Vec::new() };
        let code = module.code.as_mut()?;

        let declare = |f: &Function| code.declare_anonymous_function(&signature(code, f.args)).ok();
        let ids = functions.iter().map(declare).collect::<Option<Vec<_>>>()?;
        let (mut context, mut scratch) = (code.make_context(), FunctionBuilderContext::new());
        for (function, &id) in functions.iter_mut().zip(&ids) {
            let live = function.drop_unused();
            context.func.signature = signature(code, function.args);
            let b = FunctionBuilder::new(&mut context.func, &mut scratch);
            Emitter::new(b, code, &ids, function).run(&live, failed_offset);
            let defined = code.define_function(id, &mut context);
            debug_assert!(defined.is_ok(), "{defined:?}");
            defined.ok()?;
            code.clear_context(&mut context);
        }
        code.finalize_definitions().ok()?;
        module.addresses = ids.iter().map(|&id| code.get_finalized_function(id)).collect();
        Some(module)
    }

    pub fn address(&self, function: usize) -> *const u8 {
        self.addresses[function]
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if let Some(code) = self.code.take() {
            // SAFETY: code runs only through a borrow of this module.
            unsafe { code.free_memory() }
        }
    }
}

/// Whether the system lets written memory become executable. Cranelift's arena panics if not.
fn may_execute() -> bool {
    region::alloc(1, region::Protection::READ_WRITE).is_ok_and(|page| {
        // SAFETY: the page is ours, and nothing reads it.
        unsafe { region::protect(page.as_ptr::<u8>(), 1, region::Protection::READ_EXECUTE) }.is_ok()
    })
}

fn signature(module: &JITModule, args: usize) -> Signature {
    let mut signature = module.make_signature();
    signature.params = vec![AbiParam::new(I64); args];
    signature.returns.push(AbiParam::new(I64));
    signature
}

fn width_of(range: Interval) -> Type {
    match range {
        PAIR => F64X2,
        _ if range.within(Interval::WORD) => I64,
        _ => I128,
    }
}

struct Emitter<'a> {
    b: FunctionBuilder<'a>,
    module: &'a mut JITModule,
    ids: &'a [FuncId],
    function: &'a Function,
    /// Conditions are kept as bytes, and extended where a number is wanted.
    values: Vec<Option<Value>>,
    vars: Vec<Variable>,
    args: Vec<Value>,
    bail: ir::Block,
}

impl<'a> Emitter<'a> {
    fn new(
        mut b: FunctionBuilder<'a>,
        module: &'a mut JITModule,
        ids: &'a [FuncId],
        function: &'a Function,
    ) -> Self {
        let vars = function.vars.iter().map(|&range| b.declare_var(width_of(range))).collect();
        let (entry, bail) = (b.create_block(), b.create_block());
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        let args = b.block_params(entry).to_vec();
        Self { b, module, ids, function, values: vec![None; function.ops.len()], vars, args, bail }
    }

    fn run(mut self, live: &[bool], failed_offset: usize) {
        let function = self.function;
        let order = function.block_order();
        let is_exit = function.innermost_exits(&order);
        let mut blocks = vec![self.bail; function.blocks.len()];
        order.iter().for_each(|&block| blocks[block] = self.b.create_block());
        let mut followers = followers(function, &order, live).into_iter();
        let mut emit_followers = |emitter: &mut Self| {
            followers.next().into_iter().flatten().for_each(|reg| emitter.define(reg));
        };
        emit_followers(&mut self);
        self.b.ins().jump(blocks[0], &[]);
        for &id in &order {
            let block = &function.blocks[id];
            self.b.switch_to_block(blocks[id]);
            // With its exits out of line, a loop runs straight through.
            if block.cold || block.exit == Exit::Bail || is_exit[id] {
                self.b.set_cold_block(blocks[id]);
            }
            for &reg in &block.pinned {
                self.define(reg);
                emit_followers(&mut self);
            }
            match block.exit {
                Exit::Bail => self.b.ins().jump(self.bail, &[]),
                Exit::Jump(to) => self.b.ins().jump(blocks[to], &[]),
                // Cranelift lays the second target out first.
                Exit::Branch(test, yes, no) if is_exit[no] => {
                    let fails = self.test(test, false);
                    self.b.ins().brif(fails, blocks[no], &[], blocks[yes], &[])
                }
                Exit::Branch(test, yes, no) => {
                    let test = self.condition(test);
                    self.b.ins().brif(test, blocks[yes], &[], blocks[no], &[])
                }
                Exit::Return(reg) => {
                    let result = self.number(reg, I64);
                    self.b.ins().return_(&[result])
                }
            };
        }
        self.b.switch_to_block(self.bail);
        self.b.set_cold_block(self.bail);
        let one = self.b.ins().iconst(I64, 1);
        self.b.ins().store(MemFlagsData::trusted(), one, self.args[0], failed_offset as i32);
        self.b.ins().return_(&[one]);
        self.b.seal_all_blocks();
        self.b.finalize(self.module.target_config());
    }

    fn number(&mut self, reg: Reg, ty: Type) -> Value {
        let value = self.values[reg.0 as usize].expect("operands are emitted first");
        self.convert(value, ty)
    }

    fn convert(&mut self, value: Value, ty: Type) -> Value {
        match self.b.func.dfg.value_type(value) {
            from if from == ty => value,
            I8 => self.b.ins().uextend(ty, value),
            from if from.bits() < ty.bits() => self.b.ins().sextend(ty, value),
            _ => self.b.ins().ireduce(ty, value),
        }
    }

    fn condition(&mut self, reg: Reg) -> Value {
        self.number(reg, I8)
    }

    fn common_width(&self, a: Reg, b: Reg) -> Type {
        width_of(self.function.range(a).hull(self.function.range(b)))
    }

    fn compare(&mut self, cc: IntCC, a: Reg, b: Reg) -> Value {
        let ty = self.common_width(a, b);
        let (a, b) = (self.number(a, ty), self.number(b, ty));
        self.b.ins().icmp(cc, a, b)
    }

    fn masked(&mut self, word: Value, mask: u64) -> Value {
        let mask = self.b.ins().iconst(I64, mask as i64);
        self.b.ins().band(word, mask)
    }

    /// A comparison, or with `holds` false its opposite.
    fn test(&mut self, reg: Reg, holds: bool) -> Value {
        let equality = if holds { IntCC::Equal } else { IntCC::NotEqual };
        match *self.function.op(reg) {
            Op::Equal(a, b) => self.compare(equality, a, b),
            Op::Less(a, b) if holds => self.compare(IntCC::SignedLessThan, a, b),
            Op::Less(a, b) => self.compare(IntCC::SignedGreaterThanOrEqual, a, b),
            Op::Matches { word, mask, pattern } => {
                let word = self.number(word, I64);
                let bits = self.masked(word, mask);
                let pattern = self.b.ins().iconst(I64, pattern as i64);
                self.b.ins().icmp(equality, bits, pattern)
            }
            Op::Not(opposite) => self.test(opposite, !holds),
            _ if holds => self.condition(reg),
            _ => {
                let (condition, one) = (self.condition(reg), self.b.ins().iconst(I8, 1));
                self.b.ins().bxor(condition, one)
            }
        }
    }

    /// Wide values go half by half, or Cranelift would make a wide minimum that it cannot emit.
    fn select(&mut self, test: Value, a: Value, b: Value) -> Value {
        if self.b.func.dfg.value_type(a) != I128 {
            return self.b.ins().select(test, a, b);
        }
        let (a, b) = (self.b.ins().isplit(a), self.b.ins().isplit(b));
        let (low, high) =
            (self.b.ins().select(test, a.0, b.0), self.b.ins().select(test, a.1, b.1));
        self.b.ins().iconcat(low, high)
    }

    fn bail_if(&mut self, condition: Value, holds: bool) {
        let next = self.b.create_block();
        let (yes, no) = if holds { (self.bail, next) } else { (next, self.bail) };
        self.b.ins().brif(condition, yes, &[], no, &[]);
        self.b.switch_to_block(next);
    }

    fn define(&mut self, reg: Reg) {
        let function = self.function;
        let ty = width_of(function.range(reg));
        let value = match *function.op(reg) {
            Op::Const(value) if ty == I64 => self.b.ins().iconst(I64, value as i64),
            Op::Const(value) => {
                let [low, high] =
                    [value, value >> 64].map(|half| self.b.ins().iconst(I64, half as i64));
                self.b.ins().iconcat(low, high)
            }
            Op::Floats(bits) => pairs::emit_floats(&mut self.b, bits),
            Op::Pair(op, a, b) => {
                let [a, b] = [a, b]
                    .map(|reg| self.number(reg, if op == PairOp::OfInteger { I64 } else { F64X2 }));
                pairs::emit(&mut self.b, op, a, b)
            }
            Op::Load(address, offset) if ty == F64X2 => {
                let address = self.number(address, I64);
                self.b.ins().load(ty, MemFlagsData::new().with_notrap(), address, offset)
            }
            Op::Store { address, offset, value, bytes: 16 } => {
                let (address, value) = (self.number(address, I64), self.number(value, F64X2));
                self.b.ins().store(MemFlagsData::new().with_notrap(), value, address, offset);
                return;
            }
            Op::Arg(index) => self.args[index],
            Op::Binary(op, a, b) => self.binary(op, a, b, ty),
            Op::Equal(..) | Op::Less(..) | Op::Matches { .. } => self.test(reg, true),
            Op::Not(opposite) => self.test(opposite, false),
            Op::Select(test, a, b) => {
                let (test, a, b) = (self.condition(test), self.number(a, ty), self.number(b, ty));
                self.select(test, a, b)
            }
            Op::Count(count, word) => {
                let word = self.number(word, I64);
                match count {
                    Count::Ones => self.b.ins().popcnt(word),
                    Count::LeadingZeros => self.b.ins().clz(word),
                    Count::TrailingZeros => self.b.ins().ctz(word),
                }
            }
            Op::Bits { word, shift, width } => {
                let (word, by) =
                    (self.number(word, I64), self.b.ins().iconst(I64, i64::from(shift)));
                let shifted = self.b.ins().ushr(word, by);
                let bits = self.masked(shifted, u64::MAX >> (64 - width));
                if ty == I64 { bits } else { self.b.ins().uextend(I128, bits) }
            }
            Op::Get(var) => self.b.use_var(self.vars[var.0 as usize]),
            Op::Set(var, value) => {
                let value = self.number(value, width_of(function.vars[var.0 as usize]));
                return self.b.def_var(self.vars[var.0 as usize], value);
            }
            Op::Assume(value) => self.number(value, ty),
            Op::Load(address, offset) => {
                let address = self.number(address, I64);
                self.b.ins().load(I64, MemFlagsData::trusted(), address, offset)
            }
            Op::LoadNarrow(address, offset, bytes) => {
                let (address, flags) = (self.number(address, I64), MemFlagsData::trusted());
                match bytes {
                    1 => self.b.ins().uload8(I64, flags, address, offset),
                    2 => self.b.ins().uload16(I64, flags, address, offset),
                    _ => self.b.ins().uload32(flags, address, offset),
                }
            }
            Op::Store { address, offset, value, bytes } => {
                let (address, value) = (
                    self.number(address, I64),
                    self.number(value, Type::int_with_byte_size(bytes.into()).unwrap_or(I64)),
                );
                self.b.ins().store(MemFlagsData::trusted(), value, address, offset);
                return;
            }
            Op::Checked(op, a, b) => {
                let (a, b) = (self.number(a, I64), self.number(b, I64));
                let (result, overflowed) = match op {
                    Arith::Add => self.b.ins().sadd_overflow(a, b),
                    Arith::Sub => self.b.ins().ssub_overflow(a, b),
                    _ => self.b.ins().smul_overflow(a, b),
                };
                self.bail_if(overflowed, true);
                result
            }
            Op::Divide(a, b) => {
                let small = function
                    .range(a)
                    .hull(function.range(b))
                    .within(Interval::new(0, i32::MAX.into()));
                let ty = if small { I32 } else { I64 };
                let (a, b) = (self.number(a, ty), self.number(b, ty));
                let quotient =
                    if small { self.b.ins().udiv(a, b) } else { self.b.ins().sdiv(a, b) };
                self.convert(quotient, I64)
            }
            Op::Call(callee, ref args) => self.call(callee, args),
            Op::Guard(test) => {
                let test = self.condition(test);
                return self.bail_if(test, false);
            }
        };
        self.values[reg.0 as usize] = Some(value);
    }

    fn binary(&mut self, op: Arith, a: Reg, b: Reg, result: Type) -> Value {
        let is_condition = |reg: Reg| {
            self.values[reg.0 as usize].is_some_and(|v| self.b.func.dfg.value_type(v) == I8)
        };
        let ty = match op {
            Arith::And | Arith::Or | Arith::Xor if is_condition(a) && is_condition(b) => I8,
            // The low bits of these results depend on their operands' high bits.
            Arith::Shr | Arith::Min | Arith::Max => self.common_width(a, b),
            _ => result,
        };
        let is_shift = matches!(op, Arith::Shl | Arith::Shr | Arith::ShrUnsigned);
        let (x, y) = (self.number(a, ty), self.number(b, if is_shift { I64 } else { ty }));
        if ty == I128 && matches!(op, Arith::Min | Arith::Max) {
            // Cranelift has no instruction for these.
            let cc =
                if op == Arith::Min { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
            let is_first = self.b.ins().icmp(cc, x, y);
            let chosen = self.select(is_first, x, y);
            return self.convert(chosen, result);
        }
        let ins = self.b.ins();
        let value = match op {
            Arith::Add => ins.iadd(x, y),
            Arith::Sub => ins.isub(x, y),
            Arith::Mul => ins.imul(x, y),
            Arith::And => ins.band(x, y),
            Arith::Or => ins.bor(x, y),
            Arith::Xor => ins.bxor(x, y),
            Arith::Shl => ins.ishl(x, y),
            Arith::Shr => ins.sshr(x, y),
            Arith::ShrUnsigned => ins.ushr(x, y),
            Arith::Min => ins.smin(x, y),
            Arith::Max => ins.smax(x, y),
        };
        if ty == I8 { value } else { self.convert(value, result) }
    }

    fn call(&mut self, callee: Callee, args: &[Reg]) -> Value {
        let args: Vec<_> = args.iter().map(|&arg| self.number(arg, I64)).collect();
        let call = match callee {
            Callee::Helper(address) => {
                let signature = self.b.import_signature(signature(self.module, args.len()));
                let address = self.b.ins().iconst(I64, address as i64);
                self.b.ins().call_indirect(signature, address, &args)
            }
            Callee::Function(index) => {
                let function = self.module.declare_func_in_func(self.ids[index], self.b.func);
                self.b.ins().call(function, &args)
            }
        };
        self.b.inst_results(call)[0]
    }
}

/// The pure operations to emit at the start, and after each pinned one in `order`. Each goes as
/// early as its operands allow, and Cranelift sinks it to where it is used.
fn followers(function: &Function, order: &[usize], live: &[bool]) -> Vec<Vec<Reg>> {
    let mut place = vec![None; function.ops.len()];
    let mut followers = vec![Vec::new()];
    for reg in order.iter().flat_map(|&block| &function.blocks[block].pinned) {
        place[reg.0 as usize] = Some(followers.len());
        followers.push(Vec::new());
    }
    for (index, (op, _)) in function.ops.iter().enumerate() {
        if live[index] && place[index].is_none() {
            let after =
                op.operands().iter().filter_map(|reg| place[reg.0 as usize]).max().unwrap_or(0);
            place[index] = Some(after);
            followers[after].push(Reg(index as u32));
        }
    }
    followers
}
