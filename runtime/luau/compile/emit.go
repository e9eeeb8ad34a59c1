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

// delegate emits a call of a Helper or a Field, which executes the next instruction in place of go-lua.
func (f *function) delegate(helper Constant) {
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

// jump emits a jump whose target patch sets later.
func (f *function) jump() int { return f.emitWide(OpJump, 0, 0) }

// patch sets the target of the jumps at the given positions.
func (f *function) patch(target int, jumps ...int) {
	for _, at := range jumps {
		offset := target - at - 1
		if offset < -maxJump || offset > maxJump {
			f.line = int(f.out.Lines[at])
			f.fail("Exceeded jump distance limit; simplify the code to compile")
		}
		f.out.Code[at] |= Instruction(offset+maxJump) << 14
	}
}

// patchHere makes the next instruction the target of jumps.
func (f *function) patchHere(jumps ...int) { f.patch(f.here(), jumps...) }

// closeShared closes the shared variables in scope, other than the first keep.
func (f *function) closeShared(keep int) {
	if len(f.shared) > keep {
		f.delegate(HelpClose)
		f.emitWide(OpJump, f.shared[keep], maxJump)
	}
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
