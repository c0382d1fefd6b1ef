package kernel

// neon treats a pair of registers as one vector of eight lanes.
var neon = &Set{Name: "neon", lanes: 8, floats: tilesNEON, integers: tilesIntegerNEON, converters: convertersNEON, funcs: &funcsNEON}

func native() []*Set { return []*Set{neon} }
