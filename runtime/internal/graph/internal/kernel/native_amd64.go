package kernel

import (
	"sync"

	"golang.org/x/sys/cpu"
)

var avx2 = &Set{
	Name: "avx2", lanes: 8, floats: tilesAVX2, integers: tilesIntegerAVX2, converters: convertersAVX2, funcs: &funcsAVX2,
	interleave: interleaveAVX2, interleaveI8: interleaveI8AVX2, deinterleave: deinterleaveAVX2, moments: addMoments,
}

// avx512 widens the convolutions and the elementwise functions, and shares the rest.
var avx512 = &Set{
	Name: "avx512", lanes: 16, floats: tilesAVX512, integers: widestIntegers(), converters: convertersAVX2, funcs: &funcsAVX512,
	interleave: interleaveAVX2, interleaveI8: interleaveI8AVX2, deinterleave: deinterleaveAVX2, moments: addMoments,
}

func widestIntegers() tiles {
	if cpu.X86.HasAVX512VNNI {
		return tilesIntegerVNNI
	}
	return tilesIntegerAVX512
}

func addMoments(m moments, xs *float32, n int, origin float64) moments {
	momentsAVX2(&m, xs, n, origin)
	return m
}

var avx512Agrees = sync.OnceValue(func() bool { return agree(avx512, avx2) })

func native() []*Set {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case cpu.X86.HasAVX512BW && avx512Agrees():
		return []*Set{avx512, avx2}
	}
	return []*Set{avx2}
}
