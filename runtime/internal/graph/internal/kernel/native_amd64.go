package kernel

import (
	"sync"

	"golang.org/x/sys/cpu"
)

var avx2 = &Set{
	Name: "avx2", lanes: 8, dense: denseAVX2, depthwise: depthwiseAVX2, single: singleAVX2, funcs: &funcsAVX2,
	interleave: interleaveAVX2, interleaveI8: interleaveI8AVX2, deinterleave: deinterleaveAVX2, moments: addMoments,
}

// avx512 widens the convolutions and the elementwise functions, and shares the rest.
var avx512 = &Set{
	Name: "avx512", lanes: 16, dense: denseAVX512, depthwise: depthwiseAVX512, single: singleAVX512, funcs: &funcsAVX512,
	interleave: interleaveAVX2, interleaveI8: interleaveI8AVX2, deinterleave: deinterleaveAVX2, moments: addMoments,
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
	case cpu.X86.HasAVX512F && avx512Agrees():
		return []*Set{avx512, avx2}
	}
	return []*Set{avx2}
}
