// What the host and a game's scripts hand each other.

declare var arcadeGame: any;
declare var arcade: any;
declare const grid: { boardSize: number; winLength: number; marks: string[] };
