package arm

import "encoding/binary"

// runThumb executes Thumb instructions until none of the budget is left, the state changes, the
// guest jumps below CodeFrom or it faults. It returns what is left of the budget.
//
// Games spend most of their time here, so it is one loop that makes no call and keeps the program
// counter in a local.
func (c *CPU) runThumb(left int) (int, error) {
	r := &c.R
	pc := r[PC]
	for ; left > 0 && pc >= c.CodeFrom; left-- {
		at := uint64(pc)
		if at+2 > uint64(len(c.Memory)) {
			return c.stop(pc, left, ErrFetch)
		}
		op := uint32(binary.LittleEndian.Uint16(c.Memory[at : at+2]))
		// From here pc is the next instruction. The guest reads the one after that, pc+2.
		pc += 2

		// Low registers are named by three bits at bit 0, 3, 6 or 8.
		switch op & top5 {
		case thumbLSLImmediate:
			r[op&7] = c.testShifted(shiftLeft(r[op>>3&7], op>>6&31, c.carry))
		case thumbLSRImmediate:
			r[op&7] = c.testShifted(shiftRight(r[op>>3&7], rightAmount(op>>6), 0))
		case thumbASRImmediate:
			r[op&7] = c.testShifted(shiftRightSigned(r[op>>3&7], rightAmount(op>>6), 0))
		case thumbMOVImmediate8:
			r[op>>8&7] = c.test(op & 0xFF)
		case thumbCMPImmediate8:
			c.subtract(r[op>>8&7], op&0xFF)
		case thumbADDImmediate8:
			r[op>>8&7] = c.add(r[op>>8&7], op&0xFF)
		case thumbSUBImmediate8:
			r[op>>8&7] = c.subtract(r[op>>8&7], op&0xFF)
		case thumbAddSubtractGroup:
			switch op & top7 {
			case thumbADDRegister:
				r[op&7] = c.add(r[op>>3&7], r[op>>6&7])
			case thumbSUBRegister:
				r[op&7] = c.subtract(r[op>>3&7], r[op>>6&7])
			case thumbADDImmediate3:
				r[op&7] = c.add(r[op>>3&7], op>>6&7)
			case thumbSUBImmediate3:
				r[op&7] = c.subtract(r[op>>3&7], op>>6&7)
			}

		case thumbRegisterGroup:
			switch op & top10 {
			case thumbAND:
				r[op&7] = c.test(r[op&7] & r[op>>3&7])
			case thumbEOR:
				r[op&7] = c.test(r[op&7] ^ r[op>>3&7])
			case thumbLSL:
				r[op&7] = c.testShifted(shiftLeft(r[op&7], r[op>>3&7]&0xFF, c.carry))
			case thumbLSR:
				r[op&7] = c.testShifted(shiftRight(r[op&7], r[op>>3&7]&0xFF, c.carry))
			case thumbASR:
				r[op&7] = c.testShifted(shiftRightSigned(r[op&7], r[op>>3&7]&0xFF, c.carry))
			case thumbADC:
				r[op&7] = c.addWithCarry(r[op&7], r[op>>3&7])
			case thumbSBC:
				r[op&7] = c.addWithCarry(r[op&7], ^r[op>>3&7])
			case thumbROR:
				r[op&7] = c.testShifted(rotateRight(r[op&7], r[op>>3&7]&0xFF, c.carry))
			case thumbTST:
				c.test(r[op&7] & r[op>>3&7])
			case thumbNEG:
				r[op&7] = c.subtract(0, r[op>>3&7])
			case thumbCMP:
				c.subtract(r[op&7], r[op>>3&7])
			case thumbCMN:
				c.add(r[op&7], r[op>>3&7])
			case thumbORR:
				r[op&7] = c.test(r[op&7] | r[op>>3&7])
			case thumbMUL:
				r[op&7] = c.test(r[op&7] * r[op>>3&7])
			case thumbBIC:
				r[op&7] = c.test(r[op&7] &^ r[op>>3&7])
			case thumbMVN:
				r[op&7] = c.test(^r[op>>3&7])
			default:
				// These can name all sixteen registers.
				r[PC] = pc + 2
				switch op & top8 {
				case thumbADDHigh:
					r[highRegister(op)] += r[op>>3&15]
					if highRegister(op) == PC {
						pc = r[PC] &^ 1
					}
				case thumbCMPHigh:
					c.subtract(r[highRegister(op)], r[op>>3&15])
				case thumbMOVHigh:
					r[highRegister(op)] = r[op>>3&15]
					if highRegister(op) == PC {
						pc = r[PC] &^ 1
					}
				case thumbBX:
					target := r[op>>3&15]
					if op&thumbLinks != 0 {
						r[LR] = pc | 1
					}
					pc = c.interwork(target)
					if !c.Thumb {
						return c.stop(pc, left-1, nil)
					}
				}
			}

		case thumbLDRLiteral:
			r[op>>8&7] = c.load32(pc + 2 + op&0xFF*4)
		case thumbLDRImmediate:
			r[op&7] = c.loadRotated(r[op>>3&7] + op>>6&31*4)
		case thumbLDRHImmediate:
			r[op&7] = c.load16(r[op>>3&7] + op>>6&31*2)
		case thumbLDRBImmediate:
			r[op&7] = c.load8(r[op>>3&7] + op>>6&31)
		case thumbLDRStack:
			r[op>>8&7] = c.loadRotated(r[SP] + op&0xFF*4)
		case thumbSTRImmediate:
			if !c.store32(r[op>>3&7]+op>>6&31*4, r[op&7]) {
				return c.stop(pc-2, left, ErrStore)
			}
		case thumbSTRHImmediate:
			if !c.store16(r[op>>3&7]+op>>6&31*2, r[op&7]) {
				return c.stop(pc-2, left, ErrStore)
			}
		case thumbSTRBImmediate:
			if !c.store8(r[op>>3&7]+op>>6&31, r[op&7]) {
				return c.stop(pc-2, left, ErrStore)
			}
		case thumbSTRStack:
			if !c.store32(r[SP]+op&0xFF*4, r[op>>8&7]) {
				return c.stop(pc-2, left, ErrStore)
			}
		case thumbIndexedGroup, thumbIndexedLoadGroup:
			switch address := r[op>>3&7] + r[op>>6&7]; op & top7 {
			case thumbLDRRegister:
				r[op&7] = c.loadRotated(address)
			case thumbLDRHRegister:
				r[op&7] = c.load16(address)
			case thumbLDRBRegister:
				r[op&7] = c.load8(address)
			case thumbLDRSHRegister:
				r[op&7] = uint32(int16(c.load16(address)))
			case thumbLDRSBRegister:
				r[op&7] = uint32(int8(c.load8(address)))
			case thumbSTRRegister:
				if !c.store32(address, r[op&7]) {
					return c.stop(pc-2, left, ErrStore)
				}
			case thumbSTRHRegister:
				if !c.store16(address, r[op&7]) {
					return c.stop(pc-2, left, ErrStore)
				}
			case thumbSTRBRegister:
				if !c.store8(address, r[op&7]) {
					return c.stop(pc-2, left, ErrStore)
				}
			}

		case thumbAddressFromPC:
			r[op>>8&7] = (pc+2)&^3 + op&0xFF*4
		case thumbAddressFromSP:
			r[op>>8&7] = r[SP] + op&0xFF*4
		case thumbSTM:
			if !c.storeList(r[op>>8&7], op&0xFF) {
				return c.stop(pc-2, left, ErrStore)
			}
			r[op>>8&7] += listSize(op & 0xFF)
		case thumbLDM:
			base := op >> 8 & 7
			end := c.loadList(r[base], op&0xFF)
			if op>>base&1 == 0 {
				r[base] = end
			}
		case thumbStackGroup, thumbPopGroup:
			switch op & top8 {
			case thumbAdjustSP:
				if op&thumbLowers != 0 {
					r[SP] -= op & 0x7F * 4
				} else {
					r[SP] += op & 0x7F * 4
				}
			case thumbPUSH, thumbPUSHLink:
				list := op&0xFF | op>>8&1<<LR
				top := r[SP] - listSize(list)
				if !c.storeList(top, list) {
					return c.stop(pc-2, left, ErrStore)
				}
				r[SP] = top
			case thumbPOP:
				r[SP] = c.loadList(r[SP], op&0xFF)
			case thumbPOPReturn:
				r[SP] = c.loadList(r[SP], op&0xFF|1<<PC)
				pc = c.interwork(r[PC])
				if !c.Thumb {
					return c.stop(pc, left-1, nil)
				}
			default:
				return c.stop(pc-2, left, ErrUndefined)
			}

		case thumbConditionGroup, thumbSignedConditionGroup:
			switch op & top8 {
			case thumbBEQ:
				if c.zero() {
					pc += shortBranch(op)
				}
			case thumbBNE:
				if !c.zero() {
					pc += shortBranch(op)
				}
			case thumbBGE:
				if !c.less() {
					pc += shortBranch(op)
				}
			case thumbBLT:
				if c.less() {
					pc += shortBranch(op)
				}
			case thumbBGT:
				if !c.less() && !c.zero() {
					pc += shortBranch(op)
				}
			case thumbBLE:
				if c.less() || c.zero() {
					pc += shortBranch(op)
				}
			case thumbSWI:
				// Only a debugger would answer it.
			case thumbBAlways:
				return c.stop(pc-2, left, ErrUndefined)
			default:
				if c.holds(op >> 8) {
					pc += shortBranch(op)
				}
			}

		case thumbB:
			pc += 2 + signExtend(op, 11)*2

		// A call is two instructions, which pass half of the offset through LR.
		case thumbCallPrefix:
			r[LR] = pc + 2 + signExtend(op, 11)<<12
		case thumbBLSuffix:
			r[LR], pc = pc|1, (r[LR]+op&0x7FF*2)&^1
		case thumbBLXSuffix:
			if op&1 != 0 {
				return c.stop(pc-2, left, ErrUndefined)
			}
			r[LR], pc = pc|1, (r[LR]+op&0x7FF*2)&^3
			c.Thumb = false
			return c.stop(pc, left-1, nil)
		}
	}
	return c.stop(pc, left, nil)
}

// highRegister returns the destination of an instruction that can name all sixteen registers.
func highRegister(op uint32) uint32 {
	return op&7 | op>>4&8
}

// shortBranch returns the distance from the instruction after a conditional branch to its target.
func shortBranch(op uint32) uint32 {
	return 2 + uint32(int8(op))*2
}
