// Calls the Counter service as any gRPC peer would, from its plain .proto file.
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const [proto, target] = process.argv.slice(2);
const { Counter } = grpc.loadPackageDefinition(loader.loadSync(proto)).test;
const client = new Counter(target, grpc.credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });

function one(text) {
  return new Promise((resolve) =>
    client.One({ text }, (error, item) => resolve(error ? `${grpc.status[error.code]}:${error.details}` : item.text)),
  );
}

async function main() {
  console.log(await one("héllo"));
  console.log(await one("missing"));
  const chat = client.Chat();
  ["a", "b"].forEach((text) => chat.write({ text }));
  chat.end();
  for await (const item of chat) {
    console.log(`${item.text}${item.number}`);
  }
  client.close();
}

main();
