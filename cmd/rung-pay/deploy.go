package main

import (
	"context"
	"fmt"

	"github.com/BurntSushi/toml"
	"github.com/ethereum/go-ethereum/common"
	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/arcade/pay/chain"
)

func deployCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deploy RPC-URL",
		Short: "Put an escrow on a test network, and print its part of rung-pay.toml",
		Long: `The owner's account pays for it and is the treasury; keep its key off the server.
The resolver's account pays the gas of every table. A key file that is missing is made.`,
		Example: "  rung-pay deploy https://sepolia.base.org >> rung-pay.toml",
		Args:    cobra.ExactArgs(1),
	}
	ownerFile := cmd.Flags().String("owner-key", "owner.key", "the owner's key `FILE`")
	resolverFile := cmd.Flags().String("resolver-key", "resolver.key", "the resolver's key `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		on, err := chain.Dial(ctx, args[0], chain.Deployment{})
		if err != nil {
			return err
		}
		defer on.RPC.Close()
		owner, err := readKey(*ownerFile, true)
		if err != nil {
			return err
		}
		resolver, err := readKey(*resolverFile, true)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "On %s, the owner %s and the resolver %s both need gas.\n", on.Name(), chain.Address(owner), chain.Address(resolver))
		if err := on.Deploy(ctx, owner, chain.Address(resolver)); err != nil {
			return err
		}
		return toml.NewEncoder(cmd.OutOrStdout()).Encode(map[string][]network{"networks": {{args[0], on.Deployment}}})
	}
	return cmd
}

// dialResolver connects to a network whose escrow lets this resolver use its token.
func dialResolver(ctx context.Context, n network, resolver common.Address) (*chain.Chain, error) {
	on, err := chain.Dial(ctx, n.RPC, n.Deployment)
	if err != nil {
		return nil, err
	}
	for list, address := range map[string]common.Address{"resolvers": resolver, "allowedTokens": on.Token} {
		if listed, err := chain.Read[bool](ctx, on.Escrow, nil, list, address); err != nil || !listed {
			on.RPC.Close()
			return nil, fmt.Errorf("%s is no escrow with %s among its %s", on.Contract, address, list)
		}
	}
	return on, nil
}
