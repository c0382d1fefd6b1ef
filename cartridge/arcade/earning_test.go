package arcade

import (
	"fmt"
	"testing"
)

func TestRemixRoyaltiesAreFlattened(t *testing.T) {
	paying := func(address string) Earning {
		return Earning{Mode: "revenue-share", CreatorShareBps: 7000, Payouts: map[string]string{"local": address}}
	}
	second, _ := paying("b").Remix(paying("a"), Distribution{CommercialUse: true, RevenueShareBPS: 3000})
	third, err := paying("c").Remix(second, Distribution{CommercialUse: true, RevenueShareBPS: 2000})
	if got := fmt.Sprint(third.Royalties); err != nil || got != "map[local:[{a 3000} {b 1400}]]" {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := paying("c").Remix(second, Distribution{}); err == nil {
		t.Error("a paid remix passed without commercial use")
	}
	if _, err := paying("c").Remix(Earning{Mode: "free"}, Distribution{CommercialUse: true, RevenueShareBPS: 1}); err == nil {
		t.Error("a paid remix passed with nowhere to pay its royalty")
	}
}
