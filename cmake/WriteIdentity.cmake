# cmake -DOUTPUT=file -DSALT=text -DFILES=list -P WriteIdentity.cmake writes one digest of the text and the files.
set(digests "${SALT}")
foreach(path IN LISTS FILES)
    file(SHA256 "${path}" digest)
    string(APPEND digests "${digest}")
endforeach()
string(SHA256 identity "${digests}")
file(WRITE "${OUTPUT}" "${identity}")
