// Gobang's messages from the server, in the form of frame-messages.js.

export const MESSAGES = [
  ["black", "黑方"],
  ["white", "白方"],
  [
    "There is nothing to read: the text or the file is empty.",
    "没有可读取的内容：文本或文件是空的。",
  ],
  ["The list of stones", "棋子列表"],
  ["The game is over: {0}.", "对局已经结束：{0}。"],
  ["{0} has won", "{0}已经获胜"],
  ["a draw", "和棋"],
  ["{0} is taken", "{0} 已有棋子"],
  ["{0} is listed twice.", "{0} 出现了两次。"],
  ["nobody may pass in a game", "对局中不能停一手"],
  [
    "{0} is not a cell: those of {1} run from a1 to {2}.",
    "{0} 不是坐标：{1} 棋盘的坐标从 a1 到 {2}。",
  ],
  ["{0} has room for {1} moves, not {2}.", "{0} 棋盘只容得下 {1} 步，而不是 {2} 步。"],
  [
    "{0} is not a board: write columns x rows, from 1x1 to {1}.",
    "{0} 不是有效的棋盘：请写“列x行”，从 1x1 到 {1}。",
  ],

  [
    "{0} holds no game that we can read. We read {1}",
    "{0}中没有可识别的对局。支持 h8 h9 这样的着法、用 X、O 和点画的棋图，以及 .psq、SGF、C5 棋谱。",
    "{0} holds no game that we can read: moves like h8 h9, a diagram of X, O and dots, .psq, SGF or C5.",
  ],
  [
    "{0} holds {1} games. Choose one, {2}",
    "{0}中有 {1} 局，请只保留一局。",
    "{0} holds {1} games. Give only one.",
  ],
  ["{0} is a game on {1}, not {2}.", "{0}是 {1} 棋盘上的对局，不是 {2}。"],
  ["{0}: {1} is not a row of X, O and dots.", "{0}：{1} 不是由 X、O 和点组成的一行。"],
  [
    "{0}: row {1} from the top has {2} cells, not {3}.",
    "{0}：从上数第 {1} 行有 {2} 格，应为 {3} 格。",
  ],
  ["{0}: the rows' numbers must run in order, from 1 or more.", "{0}：行号必须连续，且不小于 1。"],
  ["{0}: {1} is not a move like B(H,8).", "{0}：{1} 不是 B(H,8) 这样的着法。"],
  [
    "{0}: {1} is off {2}. Numbers count from the centre, {3}",
    "{0}：{1} 在 {2} 棋盘之外。坐标从中心算起，与 Gomocup 的开局相同。",
    "{0}: {1} is off {2}. Numbers count from the centre, as in Gomocup's openings.",
  ],
  ["{0}, line {1}: {2} is no move on this board.", "{0}第 {1} 行：{2} 不是此棋盘上的着法。"],
  ["{0}, line {1}: {2} is taken.", "{0}第 {1} 行：{2} 已有棋子。"],
  ["{0} holds no moves. They are lines like 8,8,0.", "{0}中没有着法。着法形如 8,8,0，每行一步。"],
  ["{0} is not valid SGF: {1}.", "{0}不是有效的 SGF（{1}）。"],
  [
    "{0} has GM[{1}], which is another game. Gobang is GM[4].",
    "{0}标有 GM[{1}]，是另一种棋。五子棋应为 GM[4]。",
  ],
  ["{0} has games on different boards. Split it.", "{0}中的对局棋盘大小不同，请拆分。"],
  ["{0} has more moves than {1} has room for.", "{0}的步数超过了 {1} 棋盘的容量。"],
  ["{0}: {1} is no point of {2}.", "{0}：{1} 不是 {2} 棋盘上的点。"],
];
