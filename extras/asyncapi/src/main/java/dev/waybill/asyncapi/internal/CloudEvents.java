package dev.waybill.asyncapi.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.internal.codec.ContentTypes;
import dev.waybill.internal.content.BinaryCloudEvent;
import dev.waybill.internal.content.CloudEventWriter;
import dev.waybill.internal.content.StructuredCloudEvent;
import java.util.List;

/** Describes a message that its client sends as a CloudEvent. */
final class CloudEvents {
    private static final List<String> ATTRIBUTES = List.of("specversion", "id", "source", "type", "time");

    private CloudEvents() {}

    static void describe(ObjectNode message, String content, CloudEventWriter writer) {
        if (writer.mode() == CloudEventWriter.Mode.BINARY) {
            addAttributes(message.withObjectProperty("headers"), BinaryCloudEvent.prefix(writer.binding()));
            return;
        }
        JsonNode data = message.remove("payload");
        ObjectNode envelope = message.put("contentType", StructuredCloudEvent.MEDIA_TYPE)
                .putObject("payload")
                .put("type", "object");
        ObjectNode properties = addAttributes(envelope, "");
        properties.putObject("datacontenttype").put("const", ContentTypes.mediaType(content));
        if (data != null && ContentTypes.isText(content)) {
            properties.set("data", data);
        } else if (data != null) {
            properties.putObject("data_base64").put("type", "string").put("contentEncoding", "base64");
        }
    }

    private static ObjectNode addAttributes(ObjectNode schema, String prefix) {
        ObjectNode properties = schema.withObjectProperty("properties");
        ATTRIBUTES.forEach(name -> properties.putObject(prefix + name).put("type", "string"));
        return properties;
    }
}
