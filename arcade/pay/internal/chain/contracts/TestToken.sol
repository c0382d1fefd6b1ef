// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.24;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";

/// Stands in for USDC on a local chain: six decimals, EIP-3009, and free for anyone to mint.
contract TestToken is ERC20, EIP712 {
    event AuthorizationUsed(address indexed authorizer, bytes32 indexed nonce);
    event AuthorizationCanceled(address indexed authorizer, bytes32 indexed nonce);

    error AuthorizationRefused();

    bytes32 private constant TRANSFER = keccak256(
        "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );

    mapping(address authorizer => mapping(bytes32 nonce => bool)) public authorizationState;

    constructor() ERC20("USDC", "USDC") EIP712("USDC", "2") {}

    function decimals() public pure override returns (uint8) { return 6; }

    function DOMAIN_SEPARATOR() external view returns (bytes32) { return _domainSeparatorV4(); }

    function mint(address to, uint256 amount) external { _mint(to, amount); }

    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce, uint8 v, bytes32 r, bytes32 s
    ) external {
        bytes32 digest = _hashTypedDataV4(keccak256(abi.encode(TRANSFER, from, to, value, validAfter, validBefore, nonce)));
        if (block.timestamp <= validAfter || block.timestamp >= validBefore) revert AuthorizationRefused();
        if (authorizationState[from][nonce] || ECDSA.recover(digest, v, r, s) != from) revert AuthorizationRefused();
        authorizationState[from][nonce] = true;
        emit AuthorizationUsed(from, nonce);
        _transfer(from, to, value);
    }

    /// USDC's cancelAuthorization takes a signature; this has the same effect for the caller.
    function cancelOwnAuthorization(bytes32 nonce) external {
        authorizationState[msg.sender][nonce] = true;
        emit AuthorizationCanceled(msg.sender, nonce);
    }
}
