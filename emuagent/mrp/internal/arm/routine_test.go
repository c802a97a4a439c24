package arm

import (
	"bytes"
	"hash/crc32"
	"testing"
)

// thumbSprite copies r2 pixels from r1 to r0, but for those of the colour r3.
var thumbSprite = thumbCode{
	0xB530, //        push {r4, r5, lr}
	0x2400, //        movs r4, #0
	0x0065, // pixel: lsls r5, r4, #1
	0x5B4D, //        ldrh r5, [r1, r5]
	0x429D, //        cmp  r5, r3
	0xD000, //        beq  next
	0x8005, //        strh r5, [r0]
	0x3002, // next:  adds r0, #2
	0x3401, //        adds r4, #1
	0x4294, //        cmp  r4, r2
	0xDBF6, //        blt  pixel
	0xBD30, //        pop  {r4, r5, pc}
}

// armChecksum returns the CRC of r2 bytes at r1, with the polynomial r0.
var armChecksum = armCode{
	0xE3E03000, //       mvn   r3, #0
	0xE4D1C001, // byte: ldrb  r12, [r1], #1
	0xE023300C, //       eor   r3, r3, r12
	0xE3A0C008, //       mov   r12, #8
	0xE1B030A3, // bit:  lsrs  r3, r3, #1
	0x20233000, //       eorcs r3, r3, r0
	0xE25CC001, //       subs  r12, r12, #1
	0x1AFFFFFB, //       bne   bit
	0xE2522001, //       subs  r2, r2, #1
	0x1AFFFFF6, //       bne   byte
	0xE1E00003, //       mvn   r0, r3
	0xE12FFF1E, //       bx    lr
}

const screenAt = dataAt + 0x200

var (
	spriteArguments   = registers{0: screenAt, 1: dataAt, 2: 240, 3: 0x8382, SP: memoryEnd, LR: trapAt}
	checksumArguments = registers{0: crc32.IEEE, 1: dataAt, 2: 240, LR: trapAt}
)

// call runs a routine until it returns.
func call(tb testing.TB, c *CPU) (executed int) {
	executed, err := c.Run(1 << 20)
	if err != nil || c.R[PC] != trapAt {
		tb.Fatalf("stopped at %#x: %v", c.R[PC], err)
	}
	return executed
}

func TestThumbRoutine(t *testing.T) {
	c := newCPU(t, thumbSprite, spriteArguments)
	if executed, want := call(t, c), 2+240*9-1+1; executed != want {
		t.Errorf("counted %d instructions, want %d", executed, want)
	}
	if got, want := c.Memory[screenAt:][:6], []byte{0x80, 0x81, 0, 0, 0x84, 0x85}; !bytes.Equal(got, want) {
		t.Errorf("drew %x, want %x", got, want)
	}
}

func TestARMRoutine(t *testing.T) {
	c := newCPU(t, armChecksum, checksumArguments)
	if executed, want := call(t, c), 1+240*(3+8*4+2)+2; executed != want {
		t.Errorf("counted %d instructions, want %d with those whose condition failed", executed, want)
	}
	if want := crc32.ChecksumIEEE(c.Memory[dataAt:][:240]); c.R[0] != want {
		t.Errorf("the checksum is %#x, want %#x", c.R[0], want)
	}
}

func BenchmarkRun(b *testing.B) {
	for _, routine := range []struct {
		name      string
		code      any
		arguments registers
	}{
		{"Thumb", thumbSprite, spriteArguments},
		{"ARM", armChecksum, checksumArguments},
		{"Entry", thumbCode{0x4770}, registers{LR: trapAt}}, // bx lr: the cost of a host call
	} {
		b.Run(routine.name, func(b *testing.B) {
			c := newCPU(b, routine.code, routine.arguments)
			start, executed := c.State, 0
			for b.Loop() {
				c.State = start
				executed += call(b, c)
			}
			b.ReportMetric(float64(executed)/1e6/b.Elapsed().Seconds(), "Minstr/s")
		})
	}
}
