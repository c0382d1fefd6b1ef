package main

import "strings"

func arm64() *target {
	t := newTarget("")
	t.tiles("NEON", false, [3]int{8, 6, 4}, tileNEON)
	t.tiles("NEON", true, [3]int{8, 6, 4}, tileNEON)
	t.converters("NEON", widenNEON, narrowNEON, pairNEON)
	t.funcs("NEON", funcNEON)
	return t
}

// unnamed holds the encodings, for four 32-bit results, of instructions that Go's
// assembler has no name for.
var unnamed = map[string]int{
	"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00,
	"fcmgt": 0x6ea0e400, "fcmeq": 0x4e20e400, "fsqrt": 0x6ea1f800,
	"scvtf": 0x4e21d800, "fcvtzs": 0x4ea1b800, "smlal": 0x0e608000, "smlal2": 0x4e608000,
}

func word(f *file, name string, dst, a, b int) {
	f.op("WORD $%#x // %s v%d, v%d, v%d", unnamed[name]|b<<16|a<<5|dst, name, dst, a, b)
}

// tileNEON keeps the job in R0, the cells in R1 and their count in R2, the
// weights in R3, the tap in R4, the taps left in R5 and a pointer for each cell
// from R8 up. R6, R7 and R19 to R21 are scratch. A vector is two registers.
func tileNEON(f *file, t tile) {
	width := 2 * t.vectors
	sum := func(cell, i int) int { return cell*width + i }
	weight := func(i int) int { return t.cells*width + i }
	spare := weight(width)
	loadPair := func(pointer, register int) { f.op("VLD1.P 32(R%d), [V%d.S4, V%d.S4]", pointer, register, register+1) }
	// Integers are parted as they load: the words' low halves, then their high halves.
	loadTerms := loadPair
	if t.integer {
		loadTerms = func(pointer, register int) { f.op("VLD2.P 32(R%d), [V%d.H8, V%d.H8]", pointer, register, register+1) }
	}
	loadWeights := func(load func(pointer, register int)) {
		for i := 0; i < width; i += 2 {
			load(3, weight(i))
		}
	}
	multiplyAdd := func(input, cell, i int) {
		if t.integer {
			word(f, "smlal", sum(cell, i&^1), spare+i%2, weight(i))
			word(f, "smlal2", sum(cell, i|1), spare+i%2, weight(i))
		} else {
			f.op("VFMLA V%d.S4, V%d.S4, V%d.S4", input, weight(i), sum(cell, i))
		}
	}

	f.op("MOVD job+0(FP), R0")
	f.op("MOVD cells+8(FP), R1")
	f.op("MOVD count+16(FP), R2")
	f.line("tile:")
	f.op("MOVD Job_block(R0), R3")
	loadWeights(loadPair)
	t.eachSum(width, func(cell, i int) { f.op("VMOV V%d.B16, V%d.B16", weight(i), sum(cell, i)) })
	f.op("MOVD Job_Taps(R0), R4")
	f.op("MOVD Job_Taps+8(R0), R5")

	f.line("tap:")
	f.op("MOVD Tap_Rows(R4), R19")
	f.op("MOVD Tap_Cols(R4), R20")
	f.op("MOVD Tap_X(R4), R21")
	if t.depthwise {
		f.op("MOVD Job_first(R0), R6")
		f.op("ADD R6<<2, R21, R21")
	}
	for cell := range t.cells {
		f.op("LDPW %d(R1), (R6, R7)", 8*cell)
		f.op("MOVWU (R19)(R6<<2), R6")
		f.op("MOVWU (R20)(R7<<2), R7")
		f.op("ADD R7, R6")
		f.op("ADD R6<<2, R21, R%d", 8+cell)
	}
	if t.depthwise {
		loadWeights(loadTerms)
		t.eachSum(width, func(cell, i int) {
			if i%2 == 0 {
				loadTerms(8+cell, spare)
			}
			multiplyAdd(spare+i%2, cell, i)
		})
	} else {
		f.op("MOVD Tap_Channels(R4), R6")
		f.line("channel:")
		loadWeights(loadTerms)
		t.eachSum(width, func(cell, i int) {
			if i == 0 && t.integer {
				f.op("VLD2R.P 4(R%d), [V%d.H8, V%d.H8]", 8+cell, spare, spare+1)
			} else if i == 0 {
				f.op("VLD1R.P 4(R%d), [V%d.S4]", 8+cell, spare+cell%2)
			}
			multiplyAdd(spare+cell%2, cell, i)
		})
		f.op("SUBS $1, R6")
		f.op("BNE channel")
	}
	f.op("ADD $Tap__size, R4")
	f.op("SUBS $1, R5")
	f.op("BNE tap")

	f.op("MOVBU Job_Relu(R0), R6")
	f.op("CBZ R6, store")
	f.op("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", spare)
	t.eachSum(width, func(cell, i int) {
		word(f, "fcmgt", spare+1, spare, sum(cell, i))
		f.op("VBIT V%d.B16, V%d.B16, V%d.B16", spare+1, spare, sum(cell, i))
	})
	f.line("store:")
	f.op("MOVD Job_RowStep(R0), R19")
	f.op("MOVD Job_ColStep(R0), R20")
	f.op("MOVD Job_Out(R0), R21")
	f.op("MOVD Job_first(R0), R6")
	f.op("ADD R6<<2, R21, R21")
	for cell := range t.cells {
		f.op("LDPW.P 8(R1), (R6, R7)")
		f.op("MUL R19, R6")
		f.op("MADD R20, R6, R7, R6")
		f.op("ADD R6<<2, R21, R6")
		for i := 0; i < width; i += 2 {
			f.op("VST1.P [V%d.S4, V%d.S4], 32(R6)", sum(cell, i), sum(cell, i+1))
		}
	}
	f.op("SUBS $%d, R2", t.cells)
	f.op("BNE tile")
	f.op("RET")
}

func funcNEON(f *file, prog *program, constants *pool) {
	const streams = 4
	f.op("MOVD dst+0(FP), R0")
	f.op("MOVD a+8(FP), R1")
	f.op("MOVD b+16(FP), R2")
	f.op("MOVD n+24(FP), R3")
	f.op("MOVD $constantsNEON<>(SB), R4")
	f.line("loop:")
	prog.walk(streams, func(v *value, register int) {
		if v.op == "param" {
			f.op("MOVD $%s+%d(FP), R5", v.name, paramOffset(v))
		} else {
			f.op("ADD $%d, R4, R5", constants.offset(v.bits))
		}
		f.op("VLD1R (R5), [V%d.S4]", register)
	}, func(v *value, _, dst int, args []int) {
		// This replaces the condition in dst with yes where it holds, else no.
		choose := func(yes, no int) { f.op("VBSL V%d.B16, V%d.B16, V%d.B16", no, yes, dst) }
		switch v.op {
		case "input":
			f.op("VLD1.P 16(R%d), [V%d.S4]", 1+strings.Index("ab", v.name), dst)
		case "add", "sub", "mul", "div":
			word(f, "f"+v.op, dst, args[0], args[1])
		case "sqrt":
			word(f, "fsqrt", dst, args[0], 0)
		case "integer":
			word(f, "scvtf", dst, args[0], 0)
		case "and":
			f.op("VAND V%d.B16, V%d.B16, V%d.B16", args[0], args[1], dst)
		case "xor":
			f.op("VEOR V%d.B16, V%d.B16, V%d.B16", args[0], args[1], dst)
		case "exponent":
			f.op("VSHL $23, V%d.S4, V%d.S4", args[0], dst)
		case "ordered":
			word(f, "fcmeq", dst, args[0], args[0])
		case "less":
			word(f, "fcmgt", dst, args[1], args[0])
		case "lower":
			word(f, "fcmgt", dst, args[1], args[0])
			choose(args[0], args[1])
		case "higher":
			word(f, "fcmgt", dst, args[0], args[1])
			choose(args[0], args[1])
		case "pick":
			f.op("VMOV V%d.B16, V%d.B16", args[0], dst)
			choose(args[1], args[2])
		}
	})
	for stream := range streams {
		f.op("VST1.P [V%d.S4], 16(R0)", prog.result(stream))
	}
	f.op("SUBS $16, R3")
	f.op("BNE loop")
	f.op("RET")
}
