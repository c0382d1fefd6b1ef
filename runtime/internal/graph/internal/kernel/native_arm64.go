package kernel

// neon treats a pair of registers as one vector of eight lanes.
var neon = &Set{Name: "neon", lanes: 8, dense: denseNEON, depthwise: depthwiseNEON, single: singleNEON, funcs: &funcsNEON}

func native() []*Set { return []*Set{neon} }
