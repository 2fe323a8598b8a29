const { run } = require("./client");
const { SkullBot } = require("./skull");
const { SkullKingBot } = require("./skull-king");

run({ "skull-king": SkullKingBot, skull: SkullBot });
