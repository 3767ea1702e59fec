// The program of a thread that parses one large file.
void import("./session.ts").then(({ serveParser }) => serveParser());
