package compile

// here returns the position of the next instruction.
func (f *function) here() int { return len(f.out.Code) }

func (f *function) emit(op Op, a, b, c int) int { return f.emitWide(op, a, b<<9|c) }

func (f *function) emitWide(op Op, a, bx int) int {
	f.out.Code = append(f.out.Code, Instruction(op)|Instruction(a)<<6|Instruction(bx)<<14)
	f.out.Lines = append(f.out.Lines, int32(f.line))
	return f.here() - 1
}

func (f *function) load(register int, c Constant) { f.emitWide(OpLoadK, register, f.constant(c)) }

// pushConstant loads c into a new register.
func (f *function) pushConstant(c Constant) int {
	register := f.reserve(1)
	f.load(register, c)
	return register
}

func (f *function) move(to, from int) {
	if to != from {
		f.emit(OpMove, to, from, 0)
	}
}

// assist has a Helper or a Field carry out the instruction that is emitted next.
func (f *function) assist(helper Constant) {
	f.emit(OpCall, f.pushConstant(helper), 1, 1)
	f.top--
}

// many stands for a number of values that is known only at run time.
const many = -1

// call calls the function in register base, and leaves the top just above the results.
func (f *function) call(base, args, results int) int {
	at := f.emit(OpCall, base, args+1, results+1)
	f.top = base
	f.reserve(max(results, 0))
	return at
}

// jump emits a jump for aim to complete.
func (f *function) jump() int { return f.emitWide(OpJump, 0, 0) }

// aim sets the target of the jumps at the given positions.
func (f *function) aim(target int, jumps ...int) {
	for _, at := range jumps {
		offset := target - at - 1
		if offset < -maxJump || offset > maxJump {
			f.line = int(f.out.Lines[at])
			f.fail("Exceeded jump distance limit; simplify the code to compile")
		}
		f.out.Code[at] |= Instruction(offset+maxJump) << 14
	}
}

// land aims jumps at the next instruction.
func (f *function) land(jumps ...int) { f.aim(f.here(), jumps...) }

// closeShared closes the shared variables in scope, other than the first keep.
func (f *function) closeShared(keep int) {
	if len(f.shared) > keep {
		f.assist(HelpClose)
		f.emitWide(OpJump, f.shared[keep], maxJump)
	}
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
