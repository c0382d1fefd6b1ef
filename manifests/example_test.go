package manifests_test

import (
	"fmt"
	"io/fs"

	"github.com/rung-ladder/rung/manifests"
)

func ExampleSeasons() {
	fmt.Println(fs.Glob(manifests.Seasons(), "*.toml"))
	// Output: [contest.toml course.toml open.toml tinybrains.toml] <nil>
}
