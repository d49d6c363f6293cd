// The server's messages that every game can meet: as it sends them, in Chinese, and in the page's
// English where that differs from a command's. {0} stands for any text, or for another message.

export const FRAME_MESSAGES = [
  [
    "The server failed with status {0}. See its terminal.",
    "服务器出错（状态码 {0}），详情请看它的终端。",
  ],
  ["The server failed with {0}. See its terminal.", "服务器出错（{0}），详情请看它的终端。"],
  ["{0} searches are running already. Try again.", "已有 {0} 个搜索在运行，请稍后重试。"],
  ["This server is 127.0.0.1, not {0}.", "本服务器的地址是 127.0.0.1，不是 {0}。"],
  ["Pages from other origins may not use this server.", "其他网站的页面不能使用本服务器。"],
  ["A query has at most {0} bytes.", "查询最多 {0} 字节。"],
  ["A request needs a Content-Length.", "请求缺少 Content-Length。"],
  ["A request has at most {0}.", "文件或请求最大为 {0}。", "A file or a request has at most {0}."],
  [
    "There is no such {0} route. See /api/openapi.json.",
    "没有这个 {0} 接口，请查看 /api/openapi.json。",
  ],
  ["The request's body must be a JSON object.", "请求的内容必须是 JSON 对象。"],

  ["The value of {0} is missing.", "缺少{0}。"],
  ["The value of {0} must be a whole number.", "{0}必须是整数。"],
  ["The value of {0} must be a number.", "{0}必须是数字。"],
  ["The value of {0} must be true or false.", "{0}必须是 true 或 false。"],
  ["The value of {0} must be text.", "{0}必须是文本。"],
  ["The value of {0} cannot be empty.", "{0}不能为空。"],
  ["The value of {0} has at most {1} characters.", "{0}最多 {1} 个字符。"],
  ["The value of {0} has at most {1} entries.", "{0}最多 {1} 项。"],
  ["The value of {0} must be above {1}.", "{0}必须大于 {1}。"],
  ["The value of {0} must be at least {1}.", "{0}不能小于 {1}。"],
  ["The value of {0} must be at most {1}.", "{0}不能大于 {1}。"],
  ["The value of {0} must be one of {1}.", "{0}只能是 {1} 之一。"],
  ["The value of {0} has the wrong form.", "{0}的格式不对。"],
  ["seconds", "秒数"],

  ["The file", "文件"],
  ["{0} is larger than {1}. Split it.", "{0}超过 {1}，请拆分。"],
  ["a known encoding", "已知编码"],
  [
    "{0} is not text in {1}. Save it as UTF-8, or name its encoding{2}",
    "{0}不是{1}的文本。请另存为 UTF-8，或选择它的编码。",
    "{0} is not text in {1}. Save it as UTF-8, or choose its encoding.",
  ],
  [
    "{0} may say {1} or {2}. Settle it with {3}",
    "{0}中的文字可能是 {1}，也可能是 {2}。请选择它的编码。",
    "{0} may say {1} or {2}. Choose its encoding.",
  ],
  [
    "{0} is not text. Save it as {1}",
    "{0}不是文本。请另存为纯文本。",
    "{0} is not text. Save it as plain text.",
  ],
  ["Move {0} is illegal: {1}.", "第 {0} 步不合规则：{1}。"],
  ["{0} has already won", "{0}已经获胜"],

  ["Cannot read {0}: {1}", "无法读取 {0}：{1}"],
  ["Cannot write {0}: {1}", "无法写入 {0}：{1}"],
  [
    "it is open in another program, or protected. Close that program, and try again.",
    "它被其他程序占用或受到保护。请关闭那个程序后重试。",
  ],
  [
    "{0}. Free some space, or choose another folder, and try again.",
    "磁盘已满（{0}）。请腾出空间或换一个文件夹后重试。",
  ],
  ["Permission denied.", "没有权限。"],
  ["{0} is damaged: {1}", "{0} 已损坏，请重新生成或重新安装。详情：{1}"],
];
