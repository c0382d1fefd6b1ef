package ladder

// A WeightClass groups entries by the bytes of their files. An entry belongs to
// the first class of its season that it fits.
type WeightClass struct {
	Class           string `json:"class" enum:"nano,micro,mini,small,large"` // the class's name
	MaxBytes        int64  `json:"max_bytes" minimum:"1" maximum:"67108864"` // the most that an entry's files may weigh together
	MaxWork         int64  `json:"max_work,omitempty" minimum:"1" maximum:"600000000000" doc:"Caps a turn's work, or a program's fuel, below what turn_ms buys."`
	MemoryFlatBytes int64  `json:"memory_flat_bytes,omitempty" minimum:"0" maximum:"262144" doc:"Bytes that a model may carry from turn to turn."`
	MemoryCellBytes int64  `json:"memory_cell_bytes,omitempty" minimum:"0" maximum:"16" doc:"Further bytes for each cell of the board."`
}

// defaultWeightClasses returns the five classes with no memory and no cap on work.
func defaultWeightClasses() []WeightClass {
	return []WeightClass{
		{Class: "nano", MaxBytes: 16 << 10},
		{Class: "micro", MaxBytes: 128 << 10},
		{Class: "mini", MaxBytes: 1 << 20},
		{Class: "small", MaxBytes: 8 << 20},
		{Class: "large", MaxBytes: 64 << 20},
	}
}

// classOf returns the class of an entry of size bytes, or false if it is above all.
func classOf(classes []WeightClass, size int64) (WeightClass, bool) {
	for _, class := range classes {
		if size <= class.MaxBytes {
			return class, true
		}
	}
	return WeightClass{}, false
}
