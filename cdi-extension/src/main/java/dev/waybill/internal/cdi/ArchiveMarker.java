package dev.waybill.internal.cdi;

import jakarta.enterprise.context.Dependent;

/** WildFly treats a jar as a bean archive only if it holds a bean, and the extension needs it to be one. */
@Dependent
class ArchiveMarker {}
