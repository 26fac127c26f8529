// Asks a Waybill application for a CloudEvent with one of its own, and prints what the SDK reads from the answer.
// The SDK has no binding for NATS, whose header names are those of its HTTP binding.
const { CloudEvent, HTTP } = require('cloudevents');
const { connect, headers } = require('nats');

async function main(server, mode) {
  const nats = await connect({ servers: server });
  const shipped = nats.subscribe('orders.shipped', { max: 1, timeout: 60000 });

  const message = HTTP[mode](
    new CloudEvent({ id: 'js-1', source: '/node', type: 'created', tenant: 'acme', data: { id: 'A-7', item: 'thé' } }));
  const sent = headers();
  Object.entries(message.headers).forEach(([name, value]) => sent.set(name, value));
  nats.publish('orders.created', message.body, { headers: sent });

  for await (const answer of shipped) {
    const received = Object.fromEntries(answer.headers.keys().map((name) => [name, answer.headers.get(name)]));
    const event = HTTP.toEvent({ headers: received, body: answer.string() });
    console.log(event.validate(), event.specversion, event.source, event.type, event.subject, JSON.stringify(event.data));
  }
  await nats.close();
}

main(...process.argv.slice(2));
