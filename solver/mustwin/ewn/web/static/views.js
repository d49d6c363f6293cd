// The page's views, in the order of its menu. The first is shown unless the address names another.

import * as analyse from "./analyse.js";
import * as operate from "./operate.js";
import * as play from "./play.js";
import * as train from "./train.js";
import * as watch from "./watch.js";

export const VIEWS = { play, analyse, train, operate, watch };
