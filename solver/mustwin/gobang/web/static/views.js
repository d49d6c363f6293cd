// The page's views, in the order of its menu. The first is shown unless the address names another.

import * as play from "./play.js";
import * as puzzle from "./puzzle.js";
import * as tree from "./tree.js";

export const VIEWS = { play, tree, puzzle };
