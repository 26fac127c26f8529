package dev.waybill.asyncapi;

/** The injectable description of this application's handlers and clients. */
public interface AsyncApi {
    /** An AsyncAPI 3.0 document. It is built at the first call, and the same application always gives the same text. */
    String json();
}
