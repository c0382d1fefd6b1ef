package chain

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

func TestIdentifiers(t *testing.T) {
	d := Deployment{ChainID: 31337, Contract: common.HexToAddress("0x" + strings.Repeat("2", 40))}
	for got, want := range map[common.Hash]string{
		SeatHash(0): "0xb6ebd92d03ce1bdaab881ed7d9e22e89abefdc431931a100da592e3e69557732",
		SeatHash(1): "0xfcc52a57c51928df32200ec8f60ba95cef7571ad142f22cb4bc48a0aa4212778",
		d.PoolID("mat_00000000-0000-4000-8000-000000000000", "sha256:"+strings.Repeat("0", 64)): "0x597778abc7a245f129d76c274c3ae22b577eba283a6ba81aadcae0b631a44798",
	} {
		if got.Hex() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheX402SpecificationsTransfer(t *testing.T) {
	var transfer Transfer
	err := json.Unmarshal([]byte(`{
		"signature": "0x2d6a7588d6acca505cbf0d9a4a227e0c52c6c34008c8e8986a1283259764173608a2ce6496642e377d6da8dbbf5836e9bd15092f9ecab05ded3d6293af148b571c",
		"authorization": {"from": "0x857b06519E91e3A54538791bDbb0E22373e36b66", "to": "0x209693Bc6afc0C5328bA36FaF03C514EF312287C",
			"value": "10000", "validAfter": "1740672089", "validBefore": "1740672154",
			"nonce": "0xf3746613c2d920b5fdabc0856f2aeb2d4f88ee6037b8cc5d04a71a4462f13480"}}`), &transfer)
	if err != nil {
		t.Fatal(err)
	}
	a := transfer.Authorization
	digest := Deployment{ChainID: 84532, Token: networks[84532].Token}.Digest(a)
	if hexutil.Encode(digest) != "0xf256992871671abcb27ff92885a7afa46218724e5fc0bac35d050115aa1d22e6" ||
		!SignedBy(a.From, digest, transfer.Signature) || SignedBy(a.To, digest, transfer.Signature) {
		t.Errorf("digest %x, or its signer, is wrong", digest)
	}
}

func TestARealChainIsRefused(t *testing.T) {
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"jsonrpc": "2.0", "id": 1, "result": "0x2105"}`)
	}))
	defer node.Close()
	if _, err := Dial(t.Context(), node.URL, Deployment{ChainID: 8453}); err == nil || !strings.Contains(err.Error(), "chain 8453 is not a listed test network") {
		t.Errorf("got %v", err)
	}
}
