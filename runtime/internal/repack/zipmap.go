package repack

import "google.golang.org/protobuf/encoding/protowire"

// Field numbers of onnx.proto.
const (
	attrInts, attrStrings      = 8, 9
	typeTensor                 = 1
	typeElement, typeShape     = 1, 2
	shapeDimension, dimensionN = 1, 1
)

// unzip makes an Identity of each ZipMap that gives an output. That is then a
// table of scores, in place of a list of maps from classes to scores.
func unzip(g message) {
	outputs, classes := map[string]bool{}, map[string]int{}
	for _, output := range g.all(graphOutput) {
		outputs[parsed(output).text(infoName)] = true
	}
	editEach(g, graphNode, func(n message) message {
		output := n.text(nodeOutput)
		if n.text(nodeDomain) != "ai.onnx.ml" || n.text(nodeOp) != "ZipMap" || !outputs[output] {
			return n
		}
		classes[output] = countLabels(parsed(n.bytes(nodeAttr)))
		return append(n.without(nodeOp, nodeDomain, nodeAttr), textField(nodeOp, "Identity"))
	})
	editEach(g, graphOutput, func(info message) message {
		columns, zipped := classes[info.text(infoName)]
		if !zipped {
			return info
		}
		shape := message{bytesField(shapeDimension, nil), bytesField(shapeDimension, message{integerField(dimensionN, uint64(columns))}.encode())}
		table := message{integerField(typeElement, float32Type), bytesField(typeShape, shape.encode())}
		return append(info.without(infoType), bytesField(infoType, message{bytesField(typeTensor, table.encode())}.encode()))
	})
}

// countLabels is the length of an attribute's list of texts or of integers, which may be packed.
func countLabels(a message) (n int) {
	for _, f := range a {
		if f.number != attrInts {
			continue
		}
		for data := f.bytes; len(data) > 0; n++ {
			_, size := protowire.ConsumeVarint(data)
			data = data[max(size, 1):]
		}
	}
	return n + len(a.all(attrStrings))
}
