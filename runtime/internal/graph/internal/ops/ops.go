// Package ops defines each ONNX operator: the shapes it gives, what it costs, and
// how it runs on plain row-major tensors.
package ops

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
)

// operator is a row of the table.
type operator struct {
	prepare func(*Call)
	// inputs has a letter for each input: x is data, h is data that is computed
	// in f32 if it has 16 bits, s decides a shape, and t is read only for its
	// type and shape. Those after ? are optional, and + repeats the last.
	inputs string
	// extraOutputs may follow the first.
	extraOutputs int
	attributes   string
}

const (
	windowAttributes = "auto_pad dilations kernel_shape pads strides "
	reduceAttributes = "axes keepdims noop_with_empty_axes"
)

var operators = map[string]operator{
	"Abs":                   {unary(absolute), "h", 0, ""},
	"Acos":                  {slow(2, kernel.Acos), "h", 0, ""},
	"Acosh":                 {slow(2, kernel.Acosh), "h", 0, ""},
	"Add":                   {arithmetic(add), "hh", 0, ""},
	"AffineGrid":            {affineGrid, "hs", 0, "align_corners"},
	"And":                   {logical(and), "xx", 0, ""},
	"ArgMax":                {argExtreme(greatest), "h", 0, "axis keepdims select_last_index"},
	"ArgMin":                {argExtreme(least), "h", 0, "axis keepdims select_last_index"},
	"Asin":                  {slow(2, kernel.Asin), "h", 0, ""},
	"Asinh":                 {slow(2, kernel.Asinh), "h", 0, ""},
	"Atan":                  {slow(2, kernel.Atan), "h", 0, ""},
	"Atanh":                 {slow(2, kernel.Atanh), "h", 0, ""},
	"Attention":             {attention, "hhh?hhhx", 3, attentionAttributes},
	"AveragePool":           {averagePool, "h", 0, windowAttributes + "ceil_mode count_include_pad"},
	"BatchNormalization":    {batchNorm, "hhhhh", 2, "epsilon momentum training_mode"},
	"Bernoulli":             {bernoulli, "x", 0, "dtype seed"},
	"BitShift":              {bitShift, "xx", 0, "direction"},
	"BitwiseAnd":            {bitwise(and), "xx", 0, ""},
	"BitwiseNot":            {bitwiseNot, "x", 0, ""},
	"BitwiseOr":             {bitwise(or), "xx", 0, ""},
	"BitwiseXor":            {bitwise(xor), "xx", 0, ""},
	"Cast":                  {cast, "x", 0, "to saturate round_mode"},
	"CastLike":              {castLike, "xt", 0, "saturate round_mode"},
	"Ceil":                  {ceil, "h", 0, ""},
	"Celu":                  {celu, "h", 0, "alpha"},
	"Clip":                  {clip, "h?hh", 0, ""},
	"Compress":              {compress, "xs", 0, "axis"},
	"Concat":                {concat, "x+", 0, "axis"},
	"Constant":              {constant, "", 0, "value sparse_value value_float value_floats value_int value_ints"},
	"ConstantOfShape":       {constantOfShape, "s", 0, "value"},
	"Conv":                  {conv, "hh?h", 0, windowAttributes + "group"},
	"ConvInteger":           {convInteger, "xx?xx", 0, windowAttributes + "group"},
	"ConvTranspose":         {convTranspose, "hh?h", 0, windowAttributes + "group output_padding output_shape"},
	"Cos":                   {slow(1, kernel.Cos), "h", 0, ""},
	"Cosh":                  {slow(2, kernel.Cosh), "h", 0, ""},
	"CumProd":               {cumProd, "hs", 0, "exclusive reverse"},
	"CumSum":                {cumSum, "hs", 0, "exclusive reverse"},
	"DepthToSpace":          {depthToSpace, "x", 0, "blocksize mode"},
	"DequantizeLinear":      {dequantizeLinear, "xx?x", 0, "axis block_size output_dtype"},
	"Div":                   {arithmetic(divide), "hh", 0, ""},
	"Dropout":               {dropout, "x?ss", 1, "seed"},
	"DynamicQuantizeLinear": {dynamicQuantizeLinear, "x", 2, ""},
	"Einsum":                {einsum, "h+", 0, "equation"},
	"Elu":                   {elu, "h", 0, "alpha"},
	"Equal":                 {compare(equal), "hh", 0, ""},
	"Erf":                   {erf, "h", 0, ""},
	"Exp":                   {exp, "h", 0, ""},
	"Expand":                {expand, "xs", 0, ""},
	"EyeLike":               {eyeLike, "t", 0, "dtype k"},
	"Flatten":               {flatten, "x", 0, "axis"},
	"Floor":                 {floor, "h", 0, ""},
	"GRU":                   {gru, "hhh?hxh", 1, recurrentAttributes + "linear_before_reset"},
	"Gather":                {gather, "xx", 0, "axis"},
	"GatherElements":        {gatherElements, "xx", 0, "axis"},
	"GatherND":              {gatherND, "xx", 0, "batch_dims"},
	"Gelu":                  {gelu, "h", 0, "approximate"},
	"Gemm":                  {gemm, "hh?h", 0, "alpha beta transA transB"},
	"GlobalAveragePool":     {globalPool(mean), "h", 0, ""},
	"GlobalMaxPool":         {globalPool(greatest), "h", 0, ""},
	"Greater":               {compare(greater), "hh", 0, ""},
	"GreaterOrEqual":        {compare(greaterOrEqual), "hh", 0, ""},
	"GridSample":            {gridSample, "hh", 0, "align_corners mode padding_mode"},
	"GroupNormalization":    {groupNorm, "hhh", 0, "epsilon num_groups stash_type"},
	"HardSigmoid":           {hardSigmoid, "h", 0, "alpha beta"},
	"HardSwish":             {hardSwish, "h", 0, ""},
	"Hardmax":               {hardmax, "h", 0, "axis"},
	"Identity":              {identity, "x", 0, ""},
	"InstanceNormalization": {instanceNorm, "hhh", 0, "epsilon"},
	"IsInf":                 {isInf, "h", 0, "detect_negative detect_positive"},
	"IsNaN":                 {isNaN, "h", 0, ""},
	"LSTM":                  {lstm, "hhh?hxhhh", 2, recurrentAttributes + "input_forget"},
	"LayerNormalization":    {layerNorm, "hh?h", 2, "axis epsilon stash_type"},
	"LeakyRelu":             {leakyRelu, "h", 0, "alpha"},
	"Less":                  {compare(less), "hh", 0, ""},
	"LessOrEqual":           {compare(lessOrEqual), "hh", 0, ""},
	"Log":                   {log, "h", 0, ""},
	"LogSoftmax":            {softmax(true), "h", 0, "axis"},
	"LpNormalization":       {lpNorm, "h", 0, "axis p"},
	"MatMul":                {matMul, "hh", 0, ""},
	"MatMulInteger":         {matMulInteger, "xx?xx", 0, ""},
	"Max":                   {arithmetic(greatest), "h+", 0, ""},
	"MaxPool":               {maxPool, "h", 1, windowAttributes + "ceil_mode storage_order"},
	"Mean":                  {average, "h+", 0, ""},
	"Min":                   {arithmetic(least), "h+", 0, ""},
	"Mish":                  {mish, "h", 0, ""},
	"Mod":                   {mod, "hh", 0, "fmod"},
	"Mul":                   {arithmetic(multiply), "hh", 0, ""},
	"Multinomial":           {multinomial, "x", 0, "dtype sample_size seed"},
	"Neg":                   {unary(negate), "h", 0, ""},
	"NonZero":               {nonZero, "s", 0, ""},
	"Not":                   {not, "x", 0, ""},
	"OneHot":                {oneHot, "xsx", 0, "axis"},
	"Or":                    {logical(or), "xx", 0, ""},
	"PRelu":                 {arithmetic(leak), "hh", 0, ""},
	"Pad":                   {pad, "xs?xs", 0, "mode"},
	"Pow":                   {pow, "hh", 0, ""},
	"QLinearConv":           {qLinearConv, "xxxxxxxx?x", 0, windowAttributes + "group"},
	"QLinearMatMul":         {qLinearMatMul, "xhxxhxhx", 0, ""},
	"QuantizeLinear":        {quantizeLinear, "xx?x", 0, "axis block_size output_dtype precision saturate"},
	"RMSNormalization":      {rmsNorm, "hh", 0, "axis epsilon stash_type"},
	"RNN":                   {rnn, "hhh?hxh", 1, recurrentAttributes},
	"RandomNormal":          {randomNormal, "", 0, "dtype mean scale seed shape"},
	"RandomNormalLike":      {randomNormal, "t", 0, "dtype mean scale seed"},
	"RandomUniform":         {randomUniform, "", 0, "dtype high low seed shape"},
	"RandomUniformLike":     {randomUniform, "t", 0, "dtype high low seed"},
	"Range":                 {sequence, "sss", 0, "stash_type"},
	"Reciprocal":            {reciprocal, "h", 0, ""},
	"ReduceL1":              {reduce(magnitudes), "h?s", 0, reduceAttributes},
	"ReduceL2":              {reduce(length), "h?s", 0, reduceAttributes},
	"ReduceLogSum":          {reduceLogSum, "h?s", 0, reduceAttributes},
	"ReduceLogSumExp":       {reduceLogSumExp, "h?s", 0, reduceAttributes},
	"ReduceMax":             {reduce(greatest), "h?s", 0, reduceAttributes},
	"ReduceMean":            {reduce(mean), "h?s", 0, reduceAttributes},
	"ReduceMin":             {reduce(least), "h?s", 0, reduceAttributes},
	"ReduceProd":            {reduce(multiply), "h?s", 0, reduceAttributes},
	"ReduceSum":             {reduce(add), "h?s", 0, reduceAttributes},
	"ReduceSumSquare":       {reduce(squares), "h?s", 0, reduceAttributes},
	"Relu":                  {unary(rectify), "h", 0, ""},
	"Reshape":               {reshape, "xs", 0, "allowzero"},
	"Resize":                {resize, "x?sss", 0, resizeAttributes},
	"ReverseSequence":       {reverseSequence, "xx", 0, "batch_axis time_axis"},
	"RotaryEmbedding":       {rotaryEmbedding, "hhh?x", 0, "interleaved num_heads rotary_embedding_dim"},
	"Round":                 {round, "h", 0, ""},
	"ScatterElements":       {scatterElements, "hxh", 0, "axis reduction"},
	"ScatterND":             {scatterND, "hxh", 0, "reduction"},
	"Selu":                  {selu, "h", 0, "alpha gamma"},
	"Shape":                 {shapeOf, "t", 0, "start end"},
	"Shrink":                {shrink, "h", 0, "bias lambd"},
	"Sigmoid":               {sigmoid, "h", 0, ""},
	"Sign":                  {unary(sign), "h", 0, ""},
	"Sin":                   {slow(1, kernel.Sin), "h", 0, ""},
	"Sinh":                  {slow(2, kernel.Sinh), "h", 0, ""},
	"Size":                  {sizeOf, "t", 0, ""},
	"Slice":                 {slice, "xss?ss", 0, ""},
	"Softmax":               {softmax(false), "h", 0, "axis"},
	"Softplus":              {softplus, "h", 0, ""},
	"Softsign":              {softsign, "h", 0, ""},
	"SpaceToDepth":          {spaceToDepth, "x", 0, "blocksize mode"},
	"Split":                 {split, "x?s", onnx.MaxEntries, "axis num_outputs"},
	"Sqrt":                  {sqrt, "h", 0, ""},
	"Squeeze":               {squeeze, "x?s", 0, ""},
	"Sub":                   {arithmetic(subtract), "hh", 0, ""},
	"Sum":                   {arithmetic(add), "h+", 0, ""},
	"Swish":                 {swish, "h", 0, "alpha"},
	"Tan":                   {slow(2, kernel.Tan), "h", 0, ""},
	"Tanh":                  {tanh, "h", 0, ""},
	"ThresholdedRelu":       {thresholdedRelu, "h", 0, "alpha"},
	"Tile":                  {tile, "xs", 0, ""},
	"TopK":                  {topK, "hs", 1, "axis largest sorted"},
	"Transpose":             {transpose, "x", 0, "perm"},
	"Trilu":                 {trilu, "x?x", 0, "upper"},
	"Unsqueeze":             {unsqueeze, "xs", 0, ""},
	"Where":                 {where, "xxx", 0, ""},
	"Xor":                   {exclusiveOr, "xx", 0, ""},

	"ai.onnx.ml.ArrayFeatureExtractor": {featureExtractor, "xx", 0, ""},
	"ai.onnx.ml.LinearClassifier":      {linearClassifier, "x", 1, "classlabels_ints classlabels_strings coefficients intercepts multi_class post_transform"},
	"ai.onnx.ml.LinearRegressor":       {linearRegressor, "x", 0, "coefficients intercepts post_transform targets"},
	"ai.onnx.ml.Normalizer":            {featureNormalizer, "x", 0, "norm"},
	"ai.onnx.ml.Scaler":                {featureScaler, "x", 0, "offset scale"},
	// These are prepared by their planters.
	"ai.onnx.ml.TreeEnsemble":                {nil, "x", 0, ensembleAttributes},
	"ai.onnx.ml.TreeEnsembleClassifier":      {nil, "x", 1, classifierAttributes},
	"ai.onnx.ml.TreeEnsembleRegressor":       {nil, "x", 0, regressorAttributes},
	"com.microsoft.DynamicQuantizeLSTM":      {dynamicQuantizeLSTM, "xxx?xxxxxxxxx", 2, recurrentAttributes + "input_forget"},
	"com.microsoft.QGemm":                    {qGemm, "xxxxxx?xxx", 0, "alpha transA transB"},
	"com.microsoft.QLinearAdd":               {qLinear(arithmetic(add), 2), "xx?xxxxxx", 0, ""},
	"com.microsoft.QLinearAveragePool":       {qLinear(averagePool, 1), "xx?xxx", 0, windowAttributes + "ceil_mode channels_last count_include_pad"},
	"com.microsoft.QLinearConcat":            {qLinearConcat, "xxxxx+", 0, "axis"},
	"com.microsoft.QLinearGlobalAveragePool": {qLinear(globalPool(mean), 1), "xxxxx", 0, "channels_last"},
	"com.microsoft.QLinearLeakyRelu":         {qLinear(leakyRelu, 1), "xx?xxx", 0, "alpha"},
	"com.microsoft.QLinearMul":               {qLinear(arithmetic(multiply), 2), "xx?xxxxxx", 0, ""},
	"com.microsoft.QLinearSigmoid":           {qLinear(sigmoid, 1), "xx?xxx", 0, ""},
	"com.microsoft.QLinearSoftmax":           {qLinearSoftmax, "xx?xxx", 0, "axis opset"},
	"com.microsoft.QLinearWhere":             {qLinearWhere, "xxxxxxxxx", 0, ""},
}

// Names lists the operators, sorted.
func Names() []string { return slices.Sorted(maps.Keys(operators)) }

// Known reports whether there is such an operator.
func Known(name string) bool {
	_, ok := operators[name]
	return ok
}

// Attributes lists those that an operator takes.
func Attributes(name string) []string { return strings.Fields(operators[name].attributes) }

// Node is one use of an operator, checked as far as it can be without shapes.
type Node struct {
	source  *onnx.Node
	prepare func(*Call)
	roles   string
	stream  uint64
}

// NewNode checks a node whose operator is Known. number tells it from the others of its graph.
func NewNode(source *onnx.Node, number int) (*Node, error) {
	op := operators[source.Op]
	roles, repeats := strings.CutSuffix(op.inputs, "+")
	required, optional, _ := strings.Cut(roles, "?")
	n := &Node{source, op.prepare, required + optional, uint64(number)}

	if len(source.Inputs) < len(required) || len(source.Inputs) > len(n.roles) && !repeats {
		return nil, fmt.Errorf("it cannot take %d inputs", len(source.Inputs))
	}
	if i := slices.Index(source.Inputs, ""); i >= 0 && (i < len(required) || repeats) {
		return nil, fmt.Errorf("input %d is required", i)
	}
	if len(source.Outputs) == 0 || len(source.Outputs) > 1+op.extraOutputs {
		return nil, fmt.Errorf("it cannot give %d outputs", len(source.Outputs))
	}
	allowed := Attributes(source.Op)
	for _, a := range source.Attributes {
		i := slices.Index(allowed, a.Name)
		if i < 0 {
			return nil, fmt.Errorf("attribute %q is unknown or repeated", a.Name)
		}
		allowed = slices.Delete(allowed, i, i+1)
		for _, t := range a.Tensors {
			if t.Unusable != nil {
				return nil, t.Unusable
			}
		}
	}
	return n, n.plant()
}

func (n *Node) role(input int) byte { return n.roles[min(input, len(n.roles)-1)] }

// Shapes reports whether Prepare needs the data of an input.
func (n *Node) Shapes(input int) bool { return n.role(input) == 's' }

// Reads reports whether the results depend on the data of an input.
func (n *Node) Reads(input int) bool { return n.role(input) != 't' }
