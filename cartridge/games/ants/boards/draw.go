package boards

import (
	"encoding/json"
	"errors"
	"image"
	"image/color"
	"image/draw"
)

var (
	landColour  = color.RGBA{0xe9, 0xdf, 0xc7, 0xff}
	waterColour = color.RGBA{0x4a, 0x7f, 0xa8, 0xff}
	foodColour  = color.RGBA{0x3d, 0x8b, 0x37, 0xff}
	// seatColours repeat from the ninth seat on.
	seatColours = []color.RGBA{
		{0xd5, 0x3e, 0x1f, 0xff}, {0x12, 0x2a, 0x8c, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x8e, 0x3b, 0xb8, 0xff},
		{0x00, 0x9e, 0x9e, 0xff}, {0xe0, 0x5a, 0xa5, 0xff}, {0x6b, 0x44, 0x23, 0xff}, {0x22, 0x22, 0x22, 0xff},
	}
)

// Draw pictures a board that the cartridge accepts: its water, hills and opening food.
func Draw(file []byte) (image.Image, error) {
	var b struct {
		Rows, Cols, Players int
		Water               []int
		Hills, Food         [][2]int
	}
	if err := json.Unmarshal(file, &b); err != nil {
		return nil, err
	}
	if min(b.Rows, b.Cols, b.Players) < 1 || max(b.Rows, b.Cols) > mostSide {
		return nil, errors.New("this is not a board of Ants")
	}
	scale := max(6, 480/max(b.Rows, b.Cols))
	picture := image.NewRGBA(image.Rect(0, 0, b.Cols*scale, b.Rows*scale))
	paint := func(row, col, inset int, colour color.Color) {
		corner := image.Pt(mod(col, b.Cols)*scale, mod(row, b.Rows)*scale)
		area := image.Rect(0, 0, scale, scale).Add(corner).Inset(inset)
		draw.Draw(picture, area, image.NewUniform(colour), image.Point{}, draw.Src)
	}

	draw.Draw(picture, picture.Rect, image.NewUniform(landColour), image.Point{}, draw.Src)
	for i, cell := 1, 0; i < len(b.Water); i += 2 {
		for end := cell + min(b.Water[i], b.Rows*b.Cols-cell); cell < end; cell++ {
			if b.Water[i-1] == 1 {
				paint(cell/b.Cols, cell%b.Cols, 0, waterColour)
			}
		}
	}
	for _, food := range b.Food {
		paint(food[0], food[1], scale/5, foodColour)
	}
	for i, hill := range b.Hills {
		paint(hill[0], hill[1], -scale/3, seatColours[i%b.Players%len(seatColours)])
	}
	return picture, nil
}
