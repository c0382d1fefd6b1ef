package pay

import (
	"context"

	"github.com/BurntSushi/toml"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
)

// Deploy puts an escrow on the chain at rpc, and returns its part of rung-pay.toml. It makes
// a key file that is missing, and calls begin with the two accounts before it spends their gas.
func Deploy(ctx context.Context, rpc, ownerKeyFile, resolverKeyFile string, begin func(network, owner, resolver string)) ([]byte, error) {
	on, err := chain.Dial(ctx, rpc, chain.Deployment{})
	if err != nil {
		return nil, err
	}
	defer on.RPC.Close()
	owner, err := readKey(ownerKeyFile, true)
	if err != nil {
		return nil, err
	}
	resolver, err := readKey(resolverKeyFile, true)
	if err != nil {
		return nil, err
	}
	begin(on.Name(), chain.Address(owner).Hex(), chain.Address(resolver).Hex())
	if err := on.Deploy(ctx, owner, chain.Address(resolver)); err != nil {
		return nil, err
	}
	return toml.Marshal(map[string][]network{"networks": {{rpc, on.Deployment}}})
}
