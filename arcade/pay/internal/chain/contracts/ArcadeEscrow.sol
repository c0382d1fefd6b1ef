// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.24;

import {Ownable, Ownable2Step} from "@openzeppelin/contracts/access/Ownable2Step.sol";
import {IERC20, SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

/// The part of EIP-3009 that the escrow uses.
interface ISignedTransfers {
    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce, uint8 v, bytes32 r, bytes32 s
    ) external;
    function authorizationState(address authorizer, bytes32 nonce) external view returns (bool);
    function DOMAIN_SEPARATOR() external view returns (bytes32);
}

interface IHederaTokenService {
    function associateToken(address account, address token) external returns (int64);
}

/// Holds the money of matches, and pays it out as a resolver reports. It checks
/// the accounting and never the game. It cannot be upgraded, and no call moves
/// money to anyone but its recorded owner.
contract ArcadeEscrow is Ownable2Step, ReentrancyGuard {
    using SafeERC20 for IERC20;

    enum Status { Absent, Funding, Locked, Settled, Voided }

    struct RoyaltyShare { address recipient; uint16 bps; }

    struct Terms {
        address token;
        address resolver;
        address treasury;
        uint64 fundingDeadline;
        uint64 settlementDeadline;
        uint16 feeBps;
        uint256 stake;
        bool bounties;
        bool betting;
        bytes32 rulesHash;
        address creator;
        uint16 creatorShareBps;
        RoyaltyShare[] royalties;
    }

    struct TransferAuthorization {
        address from;
        uint256 value;
        uint256 validAfter;
        uint256 validBefore;
        bytes32 nonce;
        uint8 v;
        bytes32 r;
        bytes32 s;
    }

    struct MatchAccount {
        Terms terms;
        Status status;
        uint256 prizePool;
        uint256 betPool;
        uint256 paidSeats;
        bytes32 winner;
        bytes32 resultHash;
        uint256 remainingBetShares;
        uint256 remainingBetPayout;
    }

    error InvalidTerms();
    error Unauthorized();
    error WrongPhase();
    error InvalidDeposit();
    error NothingToClaim();

    event MatchCreated(bytes32 indexed matchId, address indexed token, bytes32 rulesHash, address resolver);
    event ControllerAssigned(bytes32 indexed matchId, bytes32 indexed seatId, address controller);
    event Deposited(bytes32 indexed matchId, address indexed payer, uint8 kind, bytes32 seatId, uint256 amount);
    event AuthorizedEntry(bytes32 indexed matchId, bytes32 indexed seatId, address indexed player, bytes32 nonce, bool recovered);
    event Locked(bytes32 indexed matchId);
    event Voided(bytes32 indexed matchId);
    event RevenueShared(bytes32 indexed matchId, address indexed creator, uint256 creatorFee, uint256 platformFee);
    event Settled(bytes32 indexed matchId, bytes32 indexed winner, bytes32 resultHash, uint256 prize, uint256 fee);
    event Claimed(address indexed token, address indexed recipient, uint256 amount);
    event TokenAllowed(address indexed token, bool allowed);
    event ResolverAllowed(address indexed resolver, bool allowed);
    event PauseChanged(bool paused);

    uint16 public constant MAX_FEE_BPS = 1000;
    bytes32 public constant TRANSFER_WITH_AUTHORIZATION_TYPEHASH = keccak256(
        "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );
    uint256 private constant WHOLE = 10_000;
    uint8 private constant SEAT = 0;
    uint8 private constant BOUNTY = 1;
    uint8 private constant BET = 2;

    bool public paused;
    mapping(address token => bool) public allowedTokens;
    mapping(address => bool) public resolvers;

    /// All that the escrow owes in a token. Any balance above it came uninvited.
    mapping(address token => uint256) public owed;
    mapping(address token => mapping(address => uint256)) public claimable;
    mapping(address token => mapping(address from => mapping(bytes32 nonce => bool))) public creditedAuthorization;

    mapping(bytes32 id => MatchAccount) private matches;
    mapping(bytes32 id => bytes32[]) private seatLists;
    mapping(bytes32 id => bool) public openSeats;
    mapping(bytes32 id => mapping(bytes32 seat => bool)) public registeredSeat;
    mapping(bytes32 id => mapping(bytes32 seat => address)) public recipient;
    mapping(bytes32 id => mapping(bytes32 seat => address)) public controller;
    mapping(bytes32 id => mapping(bytes32 seat => bool)) public staked;
    mapping(bytes32 id => mapping(address => bool)) public seated;
    mapping(bytes32 id => mapping(address => uint256)) public refundable;
    mapping(bytes32 id => mapping(bytes32 seat => uint256)) public outcomePool;
    mapping(bytes32 id => mapping(bytes32 seat => mapping(address => uint256))) public bets;
    mapping(bytes32 id => mapping(address => uint256)) public totalBets;
    mapping(bytes32 id => mapping(address => bool)) public betClaimed;

    constructor(address firstOwner) Ownable(firstOwner) {}

    modifier onlyResolver(bytes32 id) {
        if (msg.sender != matches[id].terms.resolver || !resolvers[msg.sender]) revert Unauthorized();
        _;
    }

    modifier takesDeposits(bytes32 id) {
        MatchAccount storage m = matches[id];
        if (paused || m.status != Status.Funding || block.timestamp >= m.terms.fundingDeadline) revert WrongPhase();
        _;
    }

    function getMatch(bytes32 id) external view returns (MatchAccount memory) { return matches[id]; }

    function getSeats(bytes32 id) external view returns (bytes32[] memory) { return seatLists[id]; }

    // The owner ---------------------------------------------------------------

    function setToken(address token, bool allowed) external onlyOwner {
        allowedTokens[token] = allowed;
        emit TokenAllowed(token, allowed);
    }

    function setResolver(address resolver, bool allowed) external onlyOwner {
        resolvers[resolver] = allowed;
        emit ResolverAllowed(resolver, allowed);
    }

    /// Stops new matches and deposits. Money can always leave.
    function setPaused(bool pause) external onlyOwner {
        paused = pause;
        emit PauseChanged(pause);
    }

    function associateHederaToken(address token) external onlyOwner {
        if (block.chainid != 295 && block.chainid != 296) revert InvalidTerms();
        int64 code = IHederaTokenService(address(0x167)).associateToken(address(this), token);
        if (code != 22 && code != 194) revert InvalidTerms(); // SUCCESS, TOKEN_ALREADY_ASSOCIATED_TO_ACCOUNT
    }

    function renounceOwnership() public pure override { revert Unauthorized(); }

    // Creation ----------------------------------------------------------------

    function createMatch(bytes32 id, Terms calldata terms, bytes32[] calldata seatIds, address[] calldata recipients) external {
        create(id, terms, seatIds);
        if (recipients.length != seatIds.length) revert InvalidTerms();
        for (uint256 i; i < seatIds.length; ++i) {
            if (recipients[i] == address(0)) revert InvalidTerms();
            recipient[id][seatIds[i]] = recipients[i];
        }
    }

    function createOpenMatch(bytes32 id, Terms calldata terms, bytes32[] calldata seatIds) external {
        create(id, terms, seatIds);
        openSeats[id] = true;
    }

    function create(bytes32 id, Terms calldata terms, bytes32[] calldata seatIds) private {
        if (msg.sender != terms.resolver || !resolvers[msg.sender]) revert Unauthorized();
        if (paused) revert WrongPhase();
        if (id == 0 || matches[id].status != Status.Absent || seatIds.length < 2 || seatIds.length > 64 || !sound(terms)) {
            revert InvalidTerms();
        }
        for (uint256 i; i < seatIds.length; ++i) {
            if (seatIds[i] == 0 || registeredSeat[id][seatIds[i]]) revert InvalidTerms();
            registeredSeat[id][seatIds[i]] = true;
        }
        matches[id].terms = terms;
        matches[id].status = Status.Funding;
        seatLists[id] = seatIds;
        emit MatchCreated(id, terms.token, terms.rulesHash, terms.resolver);
    }

    function sound(Terms calldata t) private view returns (bool) {
        if (t.royalties.length > 8) return false;
        uint256 royalties;
        for (uint256 i; i < t.royalties.length; ++i) {
            if (t.royalties[i].recipient == address(0) || t.royalties[i].bps == 0) return false;
            royalties += t.royalties[i].bps;
        }
        return royalties <= WHOLE && t.rulesHash != 0 && allowedTokens[t.token] && t.treasury == owner()
            && t.feeBps <= MAX_FEE_BPS && t.creatorShareBps <= (t.creator == address(0) ? 0 : 9000)
            && block.timestamp < t.fundingDeadline && t.fundingDeadline < t.settlementDeadline
            && t.settlementDeadline <= block.timestamp + 7 days;
    }

    // Deposits ----------------------------------------------------------------

    function stake(bytes32 id, bytes32 seat) external { stakeWithController(id, seat, msg.sender); }

    function stakeWithController(bytes32 id, bytes32 seat, address player) public nonReentrant takesDeposits(id) {
        takeSeat(id, seat, msg.sender, player);
        pull(matches[id].terms.token, matches[id].terms.stake);
    }

    /// Only the resolver relays, since the signature does not name the seat.
    function stakeWithAuthorization(bytes32 id, bytes32 seat, address player, TransferAuthorization calldata a)
        external nonReentrant onlyResolver(id) takesDeposits(id)
    {
        address token = seatByAuthorization(id, seat, player, a, false);
        uint256 before = held(token);
        ISignedTransfers(token).transferWithAuthorization(a.from, address(this), a.value, a.validAfter, a.validBefore, a.nonce, a.v, a.r, a.s);
        if (held(token) != before + a.value) revert InvalidDeposit();
        owed[token] += a.value;
    }

    /// Credits a signed transfer that someone sent straight to the token.
    function recoverAuthorizedStake(bytes32 id, bytes32 seat, address player, TransferAuthorization calldata a)
        external nonReentrant onlyResolver(id) takesDeposits(id)
    {
        adopt(seatByAuthorization(id, seat, player, a, true), a);
    }

    /// Gives such a transfer back to its signer, when there is no seat left for it.
    function returnAuthorizedTransfer(address token, TransferAuthorization calldata a) external nonReentrant {
        if (!resolvers[msg.sender]) revert Unauthorized();
        spend(token, a);
        adopt(token, a);
        pay(token, a.from, a.value);
    }

    function claimSeatFor(bytes32 id, bytes32 seat, address holder, address player) external onlyResolver(id) takesDeposits(id) {
        if (!openSeats[id] || matches[id].terms.stake != 0) revert InvalidDeposit();
        takeSeat(id, seat, holder, player);
    }

    function setController(bytes32 id, bytes32 seat, address player) external {
        if (!staked[id][seat] || recipient[id][seat] != msg.sender) revert Unauthorized();
        assign(id, seat, player);
    }

    function fundBounty(bytes32 id, uint256 amount) external nonReentrant takesDeposits(id) {
        MatchAccount storage m = matches[id];
        if (!m.terms.bounties || amount == 0) revert InvalidDeposit();
        m.prizePool += amount;
        refundable[id][msg.sender] += amount;
        emit Deposited(id, msg.sender, BOUNTY, 0, amount);
        pull(m.terms.token, amount);
    }

    function placeBet(bytes32 id, bytes32 seat, uint256 amount) external nonReentrant takesDeposits(id) {
        MatchAccount storage m = matches[id];
        if (!m.terms.betting || amount == 0 || recipient[id][seat] == address(0)) revert InvalidDeposit();
        m.betPool += amount;
        outcomePool[id][seat] += amount;
        bets[id][seat][msg.sender] += amount;
        totalBets[id][msg.sender] += amount;
        emit Deposited(id, msg.sender, BET, seat, amount);
        pull(m.terms.token, amount);
    }

    function takeSeat(bytes32 id, bytes32 seat, address holder, address player) private {
        MatchAccount storage m = matches[id];
        bool entitled = openSeats[id] ? !seated[id][holder] : recipient[id][seat] == holder && m.terms.stake > 0;
        if (!entitled || holder == address(0) || !registeredSeat[id][seat] || staked[id][seat]) revert InvalidDeposit();
        recipient[id][seat] = holder;
        staked[id][seat] = true;
        seated[id][holder] = true;
        m.paidSeats += 1;
        m.prizePool += m.terms.stake;
        refundable[id][holder] += m.terms.stake;
        assign(id, seat, player);
        emit Deposited(id, holder, SEAT, seat, m.terms.stake);
    }

    function assign(bytes32 id, bytes32 seat, address player) private {
        if (player == address(0)) revert InvalidTerms();
        controller[id][seat] = player;
        emit ControllerAssigned(id, seat, player);
    }

    function seatByAuthorization(bytes32 id, bytes32 seat, address player, TransferAuthorization calldata a, bool recovered)
        private returns (address token)
    {
        token = matches[id].terms.token;
        if (a.value == 0 || a.value != matches[id].terms.stake || player == address(0)) revert InvalidDeposit();
        spend(token, a);
        takeSeat(id, seat, a.from, player);
        emit AuthorizedEntry(id, seat, a.from, a.nonce, recovered);
    }

    function spend(address token, TransferAuthorization calldata a) private {
        if (creditedAuthorization[token][a.from][a.nonce]) revert InvalidDeposit();
        creditedAuthorization[token][a.from][a.nonce] = true;
    }

    /// A cancelled authorization also reads as used. So the money must be here
    /// beyond what is owed, and no resolver's mistake can spend a pool's.
    function adopt(address token, TransferAuthorization calldata a) private {
        bytes32 transfer = keccak256(
            abi.encode(TRANSFER_WITH_AUTHORIZATION_TYPEHASH, a.from, address(this), a.value, a.validAfter, a.validBefore, a.nonce)
        );
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", ISignedTransfers(token).DOMAIN_SEPARATOR(), transfer));
        (address signer,,) = ECDSA.tryRecover(digest, a.v, a.r, a.s);
        owed[token] += a.value;
        if (signer == address(0) || signer != a.from || held(token) < owed[token]) revert InvalidDeposit();
        if (!ISignedTransfers(token).authorizationState(a.from, a.nonce)) revert InvalidDeposit();
    }

    function pull(address token, uint256 amount) private {
        if (amount == 0) return;
        uint256 before = held(token);
        IERC20(token).safeTransferFrom(msg.sender, address(this), amount);
        if (held(token) != before + amount) revert InvalidDeposit();
        owed[token] += amount;
    }

    function held(address token) private view returns (uint256) { return IERC20(token).balanceOf(address(this)); }

    // The end of a match --------------------------------------------------------

    function lock(bytes32 id) external onlyResolver(id) {
        MatchAccount storage m = matches[id];
        bool full = m.paidSeats == seatLists[id].length || (!openSeats[id] && m.terms.stake == 0);
        if (m.status != Status.Funding || block.timestamp >= m.terms.fundingDeadline || !full) revert WrongPhase();
        m.status = Status.Locked;
        emit Locked(id);
    }

    function settle(bytes32 id, bytes32 winner, bytes32 resultHash) external onlyResolver(id) {
        MatchAccount storage m = matches[id];
        if (m.status != Status.Locked || block.timestamp >= m.terms.settlementDeadline) revert WrongPhase();
        if (recipient[id][winner] == address(0) || resultHash == 0) revert InvalidTerms();
        m.status = Status.Settled;
        m.winner = winner;
        m.resultHash = resultHash;

        uint256 prizeFee = m.prizePool * m.terms.feeBps / WHOLE;
        uint256 backed = outcomePool[id][winner];
        uint256 betFee = backed == 0 ? 0 : (m.betPool - backed) * m.terms.feeBps / WHOLE;
        m.remainingBetShares = backed;
        m.remainingBetPayout = m.betPool - betFee;
        claimable[m.terms.token][recipient[id][winner]] += m.prizePool - prizeFee;
        shareFee(id, m.terms, prizeFee + betFee);
        emit Settled(id, winner, resultHash, m.prizePool - prizeFee, prizeFee + betFee);
    }

    function shareFee(bytes32 id, Terms storage t, uint256 fee) private {
        uint256 creatorFee = fee * t.creatorShareBps / WHOLE;
        uint256 left = creatorFee;
        for (uint256 i; i < t.royalties.length; ++i) {
            uint256 royalty = creatorFee * t.royalties[i].bps / WHOLE;
            claimable[t.token][t.royalties[i].recipient] += royalty;
            left -= royalty;
        }
        claimable[t.token][t.creator] += left;
        claimable[t.token][t.treasury] += fee - creatorFee;
        emit RevenueShared(id, t.creator, creatorFee, fee - creatorFee);
    }

    function voidMatch(bytes32 id) external {
        MatchAccount storage m = matches[id];
        if (m.status != Status.Funding && m.status != Status.Locked) revert WrongPhase();
        uint64 deadline = m.status == Status.Funding ? m.terms.fundingDeadline : m.terms.settlementDeadline;
        if (msg.sender != owner() && msg.sender != m.terms.resolver && block.timestamp < deadline) revert Unauthorized();
        m.status = Status.Voided;
        emit Voided(id);
    }

    // Claims. Anyone may trigger one; the money goes to its owner. ----------------

    function claimRefund(bytes32 id) external { claimRefundFor(id, msg.sender); }

    function claimRefundFor(bytes32 id, address payer) public nonReentrant {
        if (matches[id].status != Status.Voided) revert WrongPhase();
        uint256 amount = refundable[id][payer];
        refundable[id][payer] = 0;
        pay(matches[id].terms.token, payer, amount);
    }

    function claimBet(bytes32 id) external { claimBetFor(id, msg.sender); }

    function claimBetFor(bytes32 id, address bettor) public nonReentrant {
        MatchAccount storage m = matches[id];
        if (m.status != Status.Settled && m.status != Status.Voided) revert WrongPhase();
        if (betClaimed[id][bettor]) revert NothingToClaim();
        betClaimed[id][bettor] = true;

        uint256 amount = totalBets[id][bettor];
        uint256 backed = outcomePool[id][m.winner];
        if (backed > 0) {
            uint256 shares = bets[id][m.winner][bettor];
            uint256 payout = m.betPool - (m.betPool - backed) * m.terms.feeBps / WHOLE;
            // The last winner takes what rounding has left.
            amount = shares == m.remainingBetShares ? m.remainingBetPayout : Math.mulDiv(shares, payout, backed);
            m.remainingBetShares -= shares;
            m.remainingBetPayout -= amount;
        }
        pay(m.terms.token, bettor, amount);
    }

    function withdraw(address token, address beneficiary) external nonReentrant {
        uint256 amount = claimable[token][beneficiary];
        claimable[token][beneficiary] = 0;
        pay(token, beneficiary, amount);
    }

    function pay(address token, address to, uint256 amount) private {
        if (amount == 0) revert NothingToClaim();
        owed[token] -= amount;
        emit Claimed(token, to, amount);
        IERC20(token).safeTransfer(to, amount);
    }
}
